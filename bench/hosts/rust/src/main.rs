//! The host in Rust. bench/interfaces.py gives the commands and the files.

use std::hint::black_box;
use std::time::Instant;

use recsys::{Answer, Engine, Event, Request, Value};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BATCH: usize = 10_000;
const OPTIONS: &str = r#"{"threads": 1}"#;

fn timed<T>(work: impl FnOnce() -> recsys::Result<T>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// Sets a field that the file gives.
fn with<'a, T>(target: T, field: &'a str, set: impl FnOnce(T, &'a str) -> T) -> T {
    if field.is_empty() { target } else { set(target, field) }
}

fn number(field: &str) -> u32 {
    field.parse().expect("the files hold whole numbers")
}

fn event_of(row: Vec<&str>) -> Event<'_> {
    let event = Event::new().user(row[0]).item(row[2]).time(number(row[3]).into());
    let event = with(event, row[1], Event::session);
    with(event, row[4], |event, rating| event.rating(number(rating).into()))
}

fn request_of(row: Vec<&str>) -> Request<'_> {
    let request = Request::new().history(row[3].split_whitespace()).similar_to(row[4].split_whitespace());
    let request = with(request, row[0], Request::user);
    let request = with(request, row[1], |request, count| request.count(number(count) as usize));
    let request = with(request, row[2], Request::rules);
    with(request, row[5], |request, ids| request.candidates(ids.split(' ')))
}

fn import(engine: &Engine, events: &[Event]) -> recsys::Result<Value> {
    let mut import = engine.import(())?;
    events.chunks(BATCH).try_for_each(|batch| import.append(batch))?;
    import.commit()
}

fn ask(engine: &Engine, verb: &str, requests: &[Request], id_bytes: &mut usize) -> recsys::Result<()> {
    let mut touch = |answer: &Answer| {
        for item in answer {
            *id_bytes += item.id().len();
            black_box(item.explanation());
        }
    };
    match verb {
        "recommend" => requests.iter().try_for_each(|request| engine.recommend(request).map(|answer| touch(&answer))),
        "predict" => requests.iter().try_for_each(|request| engine.predict(request).map(|answer| touch(&answer))),
        "recommend-batch" => engine.recommend_batch(requests).map(|answers| answers.iter().for_each(touch)),
        _ => engine.predict_batch(requests).map(|answers| answers.iter().for_each(touch)),
    }
}

fn run_on_file(engine: &Engine, verb: &str, text: &str, id_bytes: &mut usize) -> Result<f64> {
    let rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    match verb {
        "put" => {
            let items = rows.map(|row| Ok((row[0], row[1].parse::<Value>()?))).collect::<Result<Vec<_>>>()?;
            timed(|| engine.put_items(items.iter().map(|(id, attributes)| (id, attributes))))
        }
        "add" | "import" => {
            let events: Vec<_> = rows.map(event_of).collect();
            match verb {
                "add" => timed(|| events.chunks(BATCH).try_for_each(|batch| engine.add_events(batch).map(drop))),
                _ => timed(|| import(engine, &events)),
            }
        }
        _ => {
            let requests: Vec<_> = rows.map(request_of).collect();
            let mut pass = || timed(|| ask(engine, verb, &requests, id_bytes));
            Ok(pass()?.min(pass()?).min(pass()?))
        }
    }
}

fn run(engine: &Engine, verb: &str, argument: &str, id_bytes: &mut usize) -> Result<f64> {
    match verb {
        "train" => timed(|| engine.train(argument)),
        "evaluate" => timed(|| engine.evaluate(None, argument)),
        "scan" => timed(|| engine.scan(argument)?.try_for_each(|row| row.map(drop))),
        "export-model" => timed(|| engine.export_model(argument, ())),
        "import-model" => timed(|| engine.import_model(argument, ())),
        "forget" => timed(|| engine.forget_users([argument])),
        _ => run_on_file(engine, verb, &std::fs::read_to_string(argument)?, id_bytes),
    }
}

fn main() -> Result<()> {
    let mut engine = None;
    for line in std::io::stdin().lines() {
        let mut id_bytes = 0;
        let seconds = match line?.split_once('\t').ok_or("a command has two fields")? {
            ("open", "") => timed(|| Engine::in_memory(OPTIONS).map(|opened| engine = Some(opened))),
            ("open", path) => timed(|| Engine::open(path, OPTIONS).map(|opened| engine = Some(opened))),
            ("close", _) => timed(|| Ok(engine.take())),
            (verb, argument) => run(engine.as_ref().ok_or("no engine is open")?, verb, argument, &mut id_bytes),
        }?;
        println!("{seconds} {id_bytes}");
    }
    Ok(())
}
