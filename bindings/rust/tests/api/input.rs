use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use recsys::Status::{InvalidArgument, InvalidData, NotFound, TooLarge};
use recsys::{Engine, Event, MAX_ARRAY_SIZE, MAX_ID_BYTES, Request, json};

use crate::{assert_fails, empty, scan, shop, view};

const CUT: &str = "ann\0e";

#[test]
fn a_nul_in_an_event_is_refused_with_its_batch() {
    let engine = empty();
    let good = || view("ann", "tent");
    let mut import = engine.import(()).unwrap();
    for (key, bad) in [
        ("user", good().user(CUT)),
        ("session", good().session(CUT)),
        ("item", good().item(CUT)),
        ("type", good().event_type("view\0")),
        ("text", good().text(CUT)),
        ("context", good().context("{}\0")),
        ("source", good().source(CUT)),
    ] {
        assert_fails(engine.add_events([&good(), &bad]), InvalidData, key, Some(1));
        assert_fails(import.append([bad]), InvalidData, key, Some(0));
    }
    assert_eq!(import.commit().unwrap()["added"], 0);
    assert!(scan(&engine, "events").is_empty());
}

#[test]
fn a_nul_in_a_request_is_refused() {
    let engine = shop();
    for (key, bad) in [
        ("user", Request::new().user(CUT)),
        ("session", Request::new().session(CUT)),
        ("history", Request::new().history(["tent", CUT])),
        ("similar_to", Request::new().similar_to([CUT])),
        ("candidates", Request::new().candidates([CUT])),
        ("exclude", Request::new().exclude([CUT])),
        ("context", Request::new().context("{}\0")),
        ("rules", Request::new().rules("{}\0")),
    ] {
        assert_fails(engine.recommend(&bad), InvalidArgument, key, None);
        assert_fails(engine.recommend_batch([Request::new(), bad]), InvalidArgument, key, Some(1));
    }
}

#[test]
fn a_nul_elsewhere_is_refused_and_changes_nothing() {
    let engine = shop();
    let before = engine.describe().unwrap();
    assert_fails(engine.put_items([("peg", ()), (CUT, ())]), InvalidData, "id", Some(1));
    assert_fails(engine.put_users([("dan", "{}\0")]), InvalidData, "attributes", Some(0));
    assert_fails(engine.remove_items(["tent\0"]), InvalidArgument, "items", Some(0));
    assert_fails(engine.forget_users(["bob", CUT]), InvalidArgument, "users", Some(1));
    assert_fails(engine.merge_users(["bob"], CUT), InvalidArgument, "into", None);
    assert_fails(engine.drop_model("default\0"), InvalidArgument, "slot", None);
    assert_fails(engine.configure("{}\0"), InvalidArgument, "changes", None);
    assert_fails(Engine::open("a\0b", ()), InvalidArgument, "path", None);
    assert_eq!(engine.describe().unwrap(), before);
}

#[test]
fn json_that_is_no_object_is_refused() {
    for options in ["[]", "null", "{", ""] {
        assert_fails(Engine::in_memory(options), InvalidArgument, "options", None);
    }
}

#[test]
fn a_path_need_not_be_utf8() {
    let path = OsStr::from_bytes(b"missing-\xff.db");
    assert_fails(Engine::open(path, json!({"create": false})), NotFound, "missing-\u{fffd}.db", None);
}

#[test]
fn input_past_a_limit_is_refused() {
    let engine = empty();
    let too_many = (0..=MAX_ARRAY_SIZE).map(|_| -> Event { panic!("the length tells before any is converted") });
    assert_fails(engine.add_events(too_many), TooLarge, "events", None);
    assert_fails(engine.add_events([view("ann", &"x".repeat(MAX_ID_BYTES + 1))]), TooLarge, "item", Some(0));
    engine.add_events([view("ann", &"x".repeat(MAX_ID_BYTES))]).unwrap();
}

#[test]
fn an_error_shows_its_row_and_cause() {
    let error: Box<dyn std::error::Error + Send + Sync> = empty().add_events([view(CUT, "tent")]).unwrap_err().into();
    assert_eq!(error.to_string(), "row 0: user holds a NUL character");
}

#[test]
fn zeros_and_empty_lists_are_meant() {
    let engine = shop();
    engine.configure(json!({"rating_scale": [0, 5]})).unwrap();
    engine.add_events([view("dan", "peg").time(0.0).value(0.0).rating(0.0)]).unwrap();
    let event = scan(&engine, "events").pop().unwrap();
    assert_eq!(["time", "value", "rating"].map(|key| event[key].as_f64()), [Some(0.0); 3]);
    assert!(engine.recommend(&Request::new().candidates(&Vec::<String>::new())).unwrap().is_empty());
    assert!(engine.recommend(&Request::new().count(0)).unwrap().is_empty());
}

/// The batch fills many chunks of the arena and several pages of the cursor, from strings that are gone by the call.
#[test]
fn a_large_batch_comes_back_as_it_went_in() {
    let item = |i: usize| format!("{i}{}", "é".repeat(i * 7919 % 300));
    let time = |i: usize| 1.7e9 + i as f64 / 7.0;
    let engine = empty();
    engine.add_events((0..1000).map(|i| Event::new().user(i.to_string()).item(item(i)).time(time(i)))).unwrap();

    let events = scan(&engine, "events");
    assert_eq!(events.len(), 1000);
    for (i, event) in events.iter().enumerate() {
        assert_eq!(event, &json!({"user": i.to_string(), "item": item(i), "type": "view", "time": time(i)}));
    }

    let items: Vec<_> = (0..1000).map(item).collect();
    let answers = engine.recommend_batch(items.chunks(50).map(|some| Request::new().candidates(some).count(50)));
    let answers = answers.unwrap();
    assert_eq!(answers.len(), 20);
    for (answer, candidates) in answers.iter().zip(items.chunks(50)) {
        assert_eq!(answer.len(), 50);
        assert!(answer.ids().all(|id| candidates.iter().any(|candidate| candidate == id)));
    }
}
