use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{ArrayRef, Int8Array, RecordBatch, RecordBatchIterator, StringArray};
use arrow_schema::ArrowError;
use recsys::{ArrowStream, json};

use crate::{empty, scan};

fn strings(values: [&str; 2]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn batch(items: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter([("user", strings(["ann", "bob"])), ("item", items)]).unwrap()
}

/// A good batch, and then what `second` yields.
fn stream(second: impl FnOnce() -> Result<RecordBatch, ArrowError> + Send + 'static) -> ArrowStream {
    let first = batch(strings(["tent", "stove"]));
    let schema = first.schema();
    ArrowStream::new(RecordBatchIterator::new([Ok(first)].into_iter().chain(std::iter::once_with(second)), schema))
}

#[test]
fn a_reader_is_imported() {
    let engine = empty();
    let report = engine.import_arrow(stream(|| Ok(batch(strings(["rope", "peg"])))), ()).unwrap();
    assert_eq!(report["added"], 4);
    assert_eq!(scan(&engine, "events")[3], json!({"user": "bob", "item": "peg", "type": "view"}));
}

#[test]
fn a_faulty_reader_adds_nothing() {
    let engine = empty();
    let failure = |stream| engine.import_arrow(stream, ()).unwrap_err().to_string();
    assert!(failure(stream(|| Ok(batch(Arc::new(Int8Array::from(vec![1, 2])))))).contains("Int8"));
    assert!(failure(stream(|| Err(ArrowError::CsvError("a\0b".into())))).contains(r"a\0b"));
    let panic = catch_unwind(AssertUnwindSafe(|| failure(stream(|| panic::panic_any(42))))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&42));
    assert!(scan(&engine, "events").is_empty());
}
