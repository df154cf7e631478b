use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::{self, catch_unwind};
use std::thread;

use recsys::{Engine, Progress, Request, Status, json};

use crate::{scan, shop, view};

const ALS: &str = r#"{"model": "als", "options": {"factors": 2}}"#;

fn version(engine: &Engine) -> u64 {
    engine.recommend(&Request::new()).unwrap().model_version()
}

#[test]
fn the_callback_runs_on_the_calling_thread_and_may_use_the_engine() {
    let engine = shop();
    engine.configure(json!({"threads": 2})).unwrap();
    let (caller, mut calls) = (thread::current().id(), 0);
    let report = engine.train_with_progress(ALS, |progress| {
        assert_eq!(thread::current().id(), caller);
        assert!(!progress.stage.is_empty() && (0.0..=1.0).contains(&progress.fraction) && !progress.elapsed.is_zero());
        assert_eq!(version(&engine), 1);
        engine.add_events([view("dan", "tent")]).unwrap();
        calls += 1;
        Continue(())
    });
    assert_eq!(report.unwrap()["version"], 2);
    assert!(calls > 0);
    assert_eq!(scan(&engine, "events").len(), 6 + calls);
}

#[test]
fn a_break_cancels() {
    let engine = shop();
    let options = json!({"models": ["als"], "split": "last"});
    assert_eq!(engine.train_with_progress(ALS, |_| Break(())).unwrap_err().status(), Status::Cancelled);
    assert_eq!(engine.evaluate_with_progress(None, options, |_| Break(())).unwrap_err().status(), Status::Cancelled);
    assert_eq!(version(&engine), 1);
}

#[test]
fn a_panic_cancels_and_reaches_the_caller() {
    fn explode(_: Progress<'_>) -> ControlFlow<()> {
        panic::panic_any(42)
    }
    let engine = shop();
    let options = json!({"models": ["als"], "split": "last"});
    let panics = [
        catch_unwind(|| engine.train_with_progress(ALS, explode)),
        catch_unwind(|| engine.evaluate_with_progress(None, options, explode)),
        catch_unwind(|| {
            engine.train_with_progress(ALS, |_| {
                engine.train_with_progress(ALS, explode).expect("the inner call does not return");
                Continue(())
            })
        }),
    ];
    assert_eq!(panics.map(|panic| panic.unwrap_err().downcast_ref().copied()), [Some(42); 3]);
    assert_eq!(version(&engine), 1);
    assert_eq!(engine.train(ALS).unwrap()["version"], 2);
}
