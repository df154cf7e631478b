use std::sync::Arc;
use std::thread;

use recsys::{Answer, Answers, Cursor, Engine, Error, Event, Import, Item, OwnedAnswer, Request, json};

use crate::{empty, scan, shop, view};

const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Engine, Import, Cursor, Answers, OwnedAnswer, &Answer, &Item, Event, Request, Error)>();
};

#[test]
fn answers_and_cursors_outlive_their_engine_on_another_thread() {
    let engine = shop();
    let answer = engine.recommend(&Request::new().user("bob")).unwrap();
    let mut cursor = engine.scan(json!({"what": "items"})).unwrap();
    drop(engine);
    let reader = thread::spawn(move || {
        assert!(answer.ids().eq(["rope"]));
        assert!(cursor.by_ref().map(|row| row.unwrap()["id"].take()).eq(["tent", "stove", "rope"]));
        assert!(cursor.next().is_none());
    });
    reader.join().unwrap();
}

#[test]
fn an_import_outlives_its_engine_and_the_last_drop_closes_the_file() {
    let path = format!("{}/import-{}.db", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let is_open = || std::fs::exists(format!("{path}-wal")).unwrap();
    let mut import = Engine::open(&path, ()).unwrap().import(()).unwrap();
    import.append([view("ann", "tent")]).unwrap();
    assert!(is_open());
    assert_eq!(import.commit().unwrap()["added"], 1);
    assert!(!is_open());
    assert_eq!(scan(&Engine::open(&path, ()).unwrap(), "events").len(), 1);
    std::fs::remove_file(&path).unwrap();
}

#[test]
fn an_import_goes_on_after_a_failure_and_is_discarded_by_a_drop() {
    let engine = empty();
    let [mut kept, mut dropped] = [(); 2].map(|()| engine.import(()).unwrap());
    dropped.append([view("ann", "rope")]).unwrap();
    drop(dropped);
    kept.append([view("ann", "peg").value(-1.0)]).unwrap_err();
    kept.append([view("ann", "tent")]).unwrap();
    kept.commit().unwrap();
    assert_eq!(scan(&engine, "events"), [json!({"user": "ann", "item": "tent", "type": "view"})]);
}

#[test]
fn threads_write_train_and_query_while_the_owner_lets_go() {
    let engine = Arc::new(shop());
    let threads = ["dan", "eve", "fay"].map(|user| {
        let engine = Arc::clone(&engine);
        thread::spawn(move || {
            for round in 0..20 {
                let item = format!("{user}-{round}");
                engine.add_events([view(user, &item)]).unwrap();
                engine.train(json!({"model": "popular"})).unwrap();
                assert!(engine.recommend(&Request::new().candidates([&item])).unwrap().ids().eq([&item]));
            }
            Arc::into_inner(engine).map(|last| scan(&last, "events").len())
        })
    });
    let here = Arc::into_inner(engine).map(|last| scan(&last, "events").len());
    let counts: Vec<_> = threads.into_iter().filter_map(|thread| thread.join().unwrap()).chain(here).collect();
    assert_eq!(counts, [66]);
}
