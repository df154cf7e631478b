//! Times the crate's ordinary calls, and prints the seconds as one JSON object.

use std::hint::black_box;
use std::time::Instant;

use recsys::{Answer, Answers, Engine, Event, Json, Request, Result, json};

const EVENTS: usize = 200_000;
const EVENTS_IN_BATCH: usize = 10_000;

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

fn best_of(passes: usize, mut pass: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..passes).try_fold(f64::INFINITY, |best, _| Ok(best.min(pass()?)))
}

fn touch(answer: &Answer) {
    for id in answer.ids() {
        black_box(id);
    }
}

fn per_query(users: &[&str], mut query: impl FnMut(&str) -> Result<()>) -> Result<f64> {
    Ok(best_of(15, || seconds(|| users.iter().try_for_each(|user| query(user))))? / users.len() as f64)
}

fn per_added_event() -> Result<f64> {
    let event = |i| Event::new().user(format!("u{}", i % 5000)).item(format!("i{}", i * 7919 % 20011));
    let events: Vec<_> = (0..EVENTS).map(|i: usize| event(i).time(1.7e9 + i as f64)).collect();
    let best = best_of(3, || {
        let engine = Engine::in_memory(())?;
        seconds(|| events.chunks(EVENTS_IN_BATCH).try_for_each(|batch| engine.add_events(batch).map(drop)))
    })?;
    Ok(best / EVENTS as f64)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, database, users] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: host-bench DB USERS_FILE".into());
    };
    let engine = Engine::open(database, json!({"threads": 1, "read_only": true}))?;
    let users = std::fs::read_to_string(users)?;
    let users: Vec<_> = users.lines().collect();
    let rules = Json::from(json!({"seen": "allow", "filter": {"x": {"$exists": false}}}));
    let mut answers = Answers::new();

    let ask = |request: Request| engine.recommend(&request).map(|answer| touch(&answer));
    let query = per_query(&users, |user| ask(Request::new().user(user)))?;
    let filtered = per_query(&users, |user| ask(Request::new().user(user).rules(&rules)))?;
    let reusing = per_query(&users, |user| engine.recommend_into(&Request::new().user(user), &mut answers).map(touch))?;
    let batch = best_of(5, || {
        seconds(|| {
            engine.recommend_batch(users.iter().map(|&user| Request::new().user(user)))?.iter().for_each(touch);
            Ok(())
        })
    })?;
    let add = per_added_event()?;
    println!("{}", json!({"query": query, "query_reusing": reusing, "filtered": filtered, "batch": batch, "add": add}));
    Ok(())
}
