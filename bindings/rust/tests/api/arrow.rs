//! `ArrowStream::from_raw`, with a producer written here from the layouts of Arrow's C interface.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::ControlFlow;
use std::ptr::{null, null_mut};

use recsys::{ArrowStream, Status, json};

use crate::{assert_fails, empty, scan};

/// The layout of both `ArrowSchema` and `ArrowArray`, which differ only in how they begin.
#[repr(C)]
struct Node<Head> {
    head: Head,
    children: *mut *mut Self,
    dictionary: *mut Self,
    release: Option<extern "C" fn(&mut Self)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct Schema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
}

#[repr(C)]
struct Array {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const i64,
}

#[repr(C)]
struct Stream<'a> {
    get_schema: extern "C" fn(&mut Self, *mut Node<Schema>) -> c_int,
    get_next: extern "C" fn(&mut Self, *mut Node<Array>) -> c_int,
    get_last_error: extern "C" fn(&mut Self) -> *const c_char,
    release: Option<extern "C" fn(&mut Self)>,
    table: &'a Table,
}

/// One batch, in which user 1 views item 7 and user 2 item 8.
#[derive(Default)]
struct Table {
    fails_at_the_end: bool,
    was_read: Cell<bool>,
    releases: Cell<u32>,
}

/// Leaks its few bytes, so that releasing has nothing to free.
fn node<Head>(head: Head, children: Vec<Node<Head>>) -> Node<Head> {
    extern "C" fn release<Head>(node: &mut Node<Head>) {
        node.release = None;
    }
    let children = Vec::from_iter(children.leak().iter_mut().map(std::ptr::from_mut)).leak().as_mut_ptr();
    Node { head, children, dictionary: null_mut(), release: Some(release), private_data: null_mut() }
}

extern "C" fn get_schema(_: &mut Stream, out: *mut Node<Schema>) -> c_int {
    let field = |format: &'static CStr, name: &'static CStr, children: Vec<_>| {
        let n_children = children.len() as i64;
        node(Schema { format: format.as_ptr(), name: name.as_ptr(), metadata: null(), flags: 0, n_children }, children)
    };
    let schema = field(c"+s", c"", vec![field(c"l", c"user", vec![]), field(c"l", c"item", vec![])]);
    // SAFETY: the consumer passes room for one.
    unsafe { out.write(schema) };
    0
}

extern "C" fn get_next(stream: &mut Stream, out: *mut Node<Array>) -> c_int {
    let array = |buffers: Vec<*const i64>, children: Vec<_>| {
        let (n_buffers, n_children) = (buffers.len() as i64, children.len() as i64);
        let buffers = buffers.leak().as_ptr();
        node(Array { length: 2, null_count: 0, offset: 0, n_buffers, n_children, buffers }, children)
    };
    let column = |values: &'static [i64; 2]| array(vec![null(), values.as_ptr()], vec![]);
    let mut batch = array(vec![null()], vec![column(&[1, 2]), column(&[7, 8])]);
    if stream.table.was_read.replace(true) {
        if stream.table.fails_at_the_end {
            return 5;
        }
        batch.release = None;
    }
    // SAFETY: the consumer passes room for one.
    unsafe { out.write(batch) };
    0
}

extern "C" fn get_last_error(_: &mut Stream) -> *const c_char {
    c"the tape tore".as_ptr()
}

extern "C" fn release(stream: &mut Stream) {
    stream.table.releases.update(|count| count + 1);
    stream.release = None;
}

/// Hands `consume` a stream of the table, and checks that it is then released, once.
fn with_stream<T>(table: Table, consume: impl FnOnce(ArrowStream) -> T) -> T {
    let mut raw = Stream { get_schema, get_next, get_last_error, release: Some(release), table: &table };
    // SAFETY: the stream keeps to the interface, and no test keeps it past the table.
    let outcome = consume(unsafe { ArrowStream::from_raw((&raw mut raw).cast()) });
    assert!(raw.release.is_none());
    assert_eq!(table.releases.get(), 1);
    outcome
}

#[test]
fn a_stream_is_imported() {
    let engine = empty();
    let report = with_stream(Table::default(), |stream| engine.import_arrow(stream, json!({"type": "cart"})));
    assert_eq!(report.unwrap()["added"], 2);
    assert_eq!(scan(&engine, "events")[1], json!({"user": "2", "item": "8", "type": "cart"}));
}

#[test]
fn a_stream_is_released_and_adds_nothing_however_the_import_fails() {
    let engine = empty();
    with_stream(Table::default(), drop);
    for (options, key) in [("{}\0", "options"), (r#"{"colums": {}}"#, "colums")] {
        let outcome = with_stream(Table::default(), |stream| engine.import_arrow(stream, options));
        assert_fails(outcome, Status::InvalidArgument, key, None);
    }

    let torn = Table { fails_at_the_end: true, ..Table::default() };
    let error = with_stream(torn, |stream| engine.import_arrow(stream, ())).unwrap_err();
    assert!(error.message().contains("the tape tore"), "{error}");

    let cancel = |stream| engine.import_arrow_with_progress(stream, (), |_| ControlFlow::Break(()));
    assert_eq!(with_stream(Table::default(), cancel).unwrap_err().status(), Status::Cancelled);

    let explode = |stream| engine.import_arrow_with_progress(stream, (), |_| panic!("in the callback"));
    with_stream(Table::default(), |stream| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| explode(stream))))
        .unwrap_err();
    assert!(scan(&engine, "events").is_empty());
}

#[test]
fn a_released_stream_is_refused() {
    let table = Table::default();
    let mut raw = Stream { get_schema, get_next, get_last_error, release: None, table: &table };
    // SAFETY: the interface allows a released stream.
    let stream = unsafe { ArrowStream::from_raw((&raw mut raw).cast()) };
    assert!(empty().import_arrow(stream, ()).unwrap_err().message().contains("released"));
    assert!(!table.was_read.get());
}
