use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use recsys::{Answers, Item, Request, json};

use crate::{empty, shop, view};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_query_into_used_answers_allocates_nothing() {
    let engine = shop();
    let mut answers = Answers::new();
    let with_list = Request::new().exclude(["stove"]);
    let mut allocations_of_queries = || {
        let before = ALLOCATIONS.get();
        let request = Request::new().user("ann").rules(r#"{"seen": "exclude"}"#);
        assert!(engine.recommend_into(&request, &mut answers).unwrap().ids().eq(["stove", "rope"]));
        assert!(engine.recommend_into(&with_list, &mut answers).unwrap().ids().eq(["tent", "rope"]));
        ALLOCATIONS.get() - before
    };
    assert!(allocations_of_queries() > 0);
    assert_eq!(allocations_of_queries(), 0);
}

#[test]
fn an_answer_reads_as_a_list() {
    let answer = shop().recommend(&Request::new()).unwrap();
    assert_eq!((answer.len(), answer.iter().len()), (3, 3));
    assert_eq!((answer[1].id(), answer[1].score(), answer[1].source()), ("stove", 2.0, "popular"));
    assert_eq!(answer.get(3).map(Item::id), None);
    assert!(answer.ids().rev().eq(["rope", "stove", "tent"]));
    assert!(format!("{answer:?}").starts_with(r#"Answer { items: [Item { id: "tent", score: 3.0, "#));
}

#[test]
fn answers_hold_those_of_the_last_query_alone() {
    let engine = shop();
    let mut answers = Answers::new();
    let requests = ["ann", "bob", "cy"].map(|user| Request::new().user(user));
    for bad in [Request::new().user("a\0"), Request::new().rules(json!({"slot": "none"}))] {
        engine.recommend_batch_into(&requests, &mut answers).unwrap();
        assert!(answers.iter().map(|answer| answer.len()).eq([2, 1, 0]));
        engine.recommend_into(&requests[1], &mut answers).unwrap();
        assert_eq!((answers.len(), answers[0][0].id()), (1, "rope"));
        engine.recommend_into(&bad, &mut answers).unwrap_err();
        assert!(answers.is_empty() && answers.get(0).is_none());
    }
}

#[test]
fn answers_serve_any_engine() {
    let mut answers = Answers::new();
    shop().recommend_into(&Request::new(), &mut answers).unwrap();
    let other = empty();
    other.add_events([view("ann", "kite")]).unwrap();
    assert!(other.recommend_into(&Request::new(), &mut answers).unwrap().ids().eq(["kite"]));
}
