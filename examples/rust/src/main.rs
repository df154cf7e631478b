//! A nightly job: trains a model on a database, and writes every user's top 10 to a file of JSON Lines.
//!
//!     recsys import shop.db events.csv
//!     cargo run --release --manifest-path examples/rust/Cargo.toml -- shop.db top10.jsonl [MODEL]

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;

use recsys::{Answers, Engine, Request, Value, json};

/// Enough to keep every core busy, while the job's memory does not grow with the number of users.
const USERS_IN_BATCH: usize = 1024;

/// The path of a file that is removed if the job ends before it is renamed.
struct Unfinished(String);

impl Drop for Unfinished {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [database, output] => run(database, output, "auto"),
        [database, output, model] => run(database, output, model),
        _ => Err("usage: batch-job DATABASE OUTPUT [MODEL]".into()),
    };
    if let Err(error) = outcome {
        eprintln!("batch-job: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(database: &str, output: &str, model: &str) -> Result<(), Box<dyn Error>> {
    let engine = Engine::open(database, json!({"create": false}))?;
    // Readers of the output see the old file until the new one is whole.
    let unfinished = Unfinished(format!("{output}.partial"));
    let mut file = BufWriter::new(File::create(&unfinished.0)?);

    let mut stage = String::new();
    let report = engine.train_with_progress(json!({"model": model}), |progress| {
        if progress.stage != stage {
            eprintln!("{:6.1} s  {}", progress.elapsed.as_secs_f64(), progress.stage);
            progress.stage.clone_into(&mut stage);
        }
        ControlFlow::Continue(())
    })?;
    let users = write_lists(&engine, &mut file)?;

    file.into_inner()?.sync_all()?;
    fs::rename(&unfinished.0, output)?;
    println!("Wrote the lists of {users} users to {output}, from {} version {}.", report["model"], report["version"]);
    Ok(())
}

/// Writes `{"user": ID, "items": [ID]}` for each user, and returns how many there were.
fn write_lists(engine: &Engine, file: &mut impl Write) -> Result<usize, Box<dyn Error>> {
    let mut cursor = engine.scan(json!({"what": "users"}))?;
    let mut answers = Answers::new();
    let mut written = 0;
    loop {
        let rows: Vec<Value> = cursor.by_ref().take(USERS_IN_BATCH).collect::<Result<_, _>>()?;
        if rows.is_empty() {
            return Ok(written);
        }
        let users = rows.iter().filter_map(|row| row["id"].as_str());
        engine.recommend_batch_into(users.clone().map(|user| Request::new().user(user).count(10)), &mut answers)?;
        for (user, answer) in users.zip(&answers) {
            writeln!(file, "{}", json!({"user": user, "items": answer.ids().collect::<Value>()}))?;
        }
        written += answers.len();
    }
}
