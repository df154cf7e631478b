//! What the scenario cannot show, since it is particular to Rust. One program, since each takes time to link.

mod als;
mod answers;
mod arrow;
#[cfg(feature = "arrow")]
mod arrow_readers;
mod input;
mod lifetimes;
mod progress;

use std::fmt::Debug;

use recsys::{Engine, Event, Result, Status, Value, json};

fn view<'a>(user: &'a str, item: &'a str) -> Event<'a> {
    Event::new().user(user).item(item)
}

fn empty() -> Engine {
    Engine::in_memory(json!({"threads": 1})).unwrap()
}

/// Serves `popular`: tent, then stove, then rope.
fn shop() -> Engine {
    let engine = empty();
    let views = [("ann", "tent"), ("bob", "tent"), ("bob", "stove"), ("cy", "tent"), ("cy", "stove"), ("cy", "rope")];
    engine.add_events(views.map(|(user, item)| view(user, item))).unwrap();
    engine.train(json!({"model": "popular"})).unwrap();
    engine
}

fn scan(engine: &Engine, what: &str) -> Vec<Value> {
    engine.scan(json!({"what": what})).unwrap().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_fails(outcome: Result<impl Debug>, status: Status, key: &str, row: Option<usize>) {
    let error = outcome.unwrap_err();
    assert_eq!((error.status(), error.key(), error.row()), (status, Some(key), row), "{error}");
}
