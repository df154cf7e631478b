use recsys::als::{self, Block, Step};
use recsys::{Request, Status, Value, json};

use crate::{empty, scan, shop};

const FACTORS: usize = 2;
const ITEMS: [&str; 4] = ["tent", "flour", "stove", "yeast"];

fn plan() -> Value {
    let options = json!({"factors": FACTORS, "regularization": 0.1});
    als::plan(json!({"options": options, "visitors": 4, "items": 4, "likes": 8, "confidence": 8})).unwrap()
}

#[test]
fn steps_lead_to_a_model_that_knows_two_tastes() {
    // Even visitors like the even items, and odd ones the odd, so both sides have the same rows.
    let (starts, columns, confidences) = (&[0, 2, 4, 6, 8], &[0, 2, 1, 3, 0, 2, 1, 3], &[1.0; 8]);
    let plan = plan();
    let (mut visitors, mut items, mut gram) = ([0.0; 4 * FACTORS], [0.0; 4 * FACTORS], [0.0; FACTORS * FACTORS]);
    let mut solve = |step, fixed: &[f32], vectors: &mut [f32]| {
        als::solve(&plan, step, Block { starts, columns, confidences, fixed, vectors, gram: &mut gram }).unwrap();
    };

    solve(Step::Start { number: 1 }, &visitors, &mut items);
    let other_start = items;
    solve(Step::Start { number: 0 }, &visitors, &mut items);
    assert_ne!(items, other_start);
    for _ in 0..plan["options"]["epochs"].as_u64().unwrap() {
        solve(Step::Visitors, &items, &mut visitors);
        solve(Step::Items, &visitors, &mut items);
    }

    let engine = empty();
    assert_eq!(engine.als_store(&plan, ITEMS, &items, ()).unwrap()["model"], "als");
    for (liked, next) in [("tent", "stove"), ("yeast", "flour")] {
        let answer = engine.recommend(&Request::new().history([liked])).unwrap();
        assert_eq!((answer[0].id(), answer[0].source()), (next, "als"));
    }
}

/// The safety of `solve` rests on these checks.
#[test]
fn a_block_that_reaches_past_its_slices_is_refused() {
    let plan = plan();
    let solve = |starts, columns, confidences, rows: usize, gram: usize| {
        let (vectors, gram) = (&mut vec![0.0; rows * FACTORS], &mut vec![1.0; gram]);
        let block = Block { starts, columns, confidences, fixed: &[1.0; FACTORS], vectors, gram };
        als::solve(&plan, Step::Visitors, block).is_ok()
    };
    assert!(solve(&[0, 1], &[0], &[1.0], 1, 4));
    assert!(!solve(&[0, 2], &[0], &[1.0], 1, 4));
    assert!(!solve(&[0, 9, 1], &[0], &[1.0], 2, 4));
    assert!(!solve(&[0, 1], &[1], &[1.0], 1, 4));
    assert!(!solve(&[0, 1], &[0], &[], 1, 4));
    assert!(!solve(&[0, 1], &[0], &[1.0], 0, 4));
    assert!(!solve(&[], &[], &[], 1, 4));
    assert!(!solve(&[0, 1], &[0], &[1.0], 1, 3));
    assert_eq!(empty().als_store(&plan, ITEMS, &[1.0; 7], ()).unwrap_err().status(), Status::InvalidArgument);
}

#[test]
fn popularity_passes_from_one_engine_to_another() {
    let rows = scan(&shop(), "popularity");
    let engine = empty();
    engine.put_popularity(rows.iter().rev().map(|row| (row["id"].as_str().unwrap(), &row["attributes"])), 6).unwrap();
    assert_eq!(engine.describe().unwrap()["counted_events"], 6);
    assert!(engine.recommend(&Request::new()).unwrap().ids().eq(["tent", "stove", "rope"]));
}
