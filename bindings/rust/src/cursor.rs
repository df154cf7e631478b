use std::iter::FusedIterator;

use crate::call::{call_for_pointer, call_for_report};
use crate::{Engine, Json, Result, Value, sys};

const ROWS_IN_PAGE: u64 = 256;

/// An iterator over the rows of a [`scan`](Engine::scan). It may outlive the engine, and ends at the first error.
#[derive(Debug)]
#[must_use = "a cursor reads nothing until it is iterated"]
pub struct Cursor {
    raw: *mut sys::recsys_cursor,
    page: std::vec::IntoIter<Value>,
    has_ended: bool,
}

// SAFETY: a cursor may pass between threads.
unsafe impl Send for Cursor {}
// SAFETY: only `&mut self` reaches it.
unsafe impl Sync for Cursor {}

/// Reading back.
impl Engine {
    /// Reads the data as it is now; later writes do not show. The option `what` is `events`, `items`, `users`,
    /// `likes` or `popularity`. The option `user` narrows events to one history, and `id` items or users to one row.
    ///
    /// ```
    /// # use recsys::{Engine, json};
    /// # let engine = Engine::in_memory(())?;
    /// for item in engine.scan(json!({"what": "items"}))? {
    ///     println!("{}", item?["attributes"]);
    /// }
    /// # Ok::<(), recsys::Error>(())
    /// ```
    pub fn scan<'j>(&self, options: impl Into<Json<'j>>) -> Result<Cursor> {
        let options = options.into().into_c("options")?;
        // SAFETY: the arguments outlive the call.
        call_for_pointer(|cursor, error| unsafe { sys::recsys_scan(self.raw, options.as_ptr(), cursor, error) })
            .map(|raw| Cursor { raw, page: Default::default(), has_ended: false })
    }
}

impl Iterator for Cursor {
    type Item = Result<Value>;

    fn next(&mut self) -> Option<Result<Value>> {
        if self.page.len() == 0 && !self.has_ended {
            // SAFETY: the cursor is ours alone.
            match call_for_report(|rows, error| unsafe { sys::recsys_cursor_next(self.raw, ROWS_IN_PAGE, rows, error) })
            {
                Ok(Value::Array(rows)) if !rows.is_empty() => self.page = rows.into_iter(),
                end => {
                    self.has_ended = true;
                    return end.err().map(Err);
                }
            }
        }
        self.page.next().map(Ok)
    }
}

impl FusedIterator for Cursor {}

impl Drop for Cursor {
    fn drop(&mut self) {
        // SAFETY: the cursor is ours alone.
        unsafe { sys::recsys_cursor_free(self.raw) }
    }
}
