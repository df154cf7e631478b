use std::fmt;
use std::ops::ControlFlow;

use crate::call::call_for_report;
use crate::progress::{go_on, with_progress};
use crate::{Engine, Json, Progress, Result, Value, sys};

#[cfg(feature = "arrow")]
mod reader;

/// A table for [`Engine::import_arrow`], as a stream of Apache Arrow's C interface. Dropping it releases the stream.
///
/// With the feature `arrow`, `ArrowStream::new` makes one of any `RecordBatchReader`.
pub struct ArrowStream {
    raw: sys::ArrowArrayStream,
    #[cfg(feature = "arrow")]
    reader: Option<reader::Shared>,
}

impl ArrowStream {
    /// Takes over a stream from any producer, such as Polars, DuckDB or another version of arrow-rs, and marks the
    /// original as released. Its owner may then drop or free that as usual.
    ///
    /// # Safety
    ///
    /// `stream` points to a `struct ArrowArrayStream` that may be read and written, and that keeps to Arrow's C stream
    /// interface: above all, its batches have the types of its schema, and buffers as long as they claim. Whatever it
    /// borrows outlives the returned value. Its callbacks do not unwind.
    pub unsafe fn from_raw(stream: *mut std::ffi::c_void) -> Self {
        let stream = stream.cast::<sys::ArrowArrayStream>();
        // SAFETY: the caller's promise. The interface lets a stream be moved in this way.
        let raw = unsafe {
            let raw = stream.read();
            (*stream).release = None;
            raw
        };
        Self {
            raw,
            #[cfg(feature = "arrow")]
            reader: None,
        }
    }
}

impl Drop for ArrowStream {
    fn drop(&mut self) {
        if let Some(release) = self.raw.release {
            // SAFETY: the stream is ours, and has not been released.
            unsafe { release(&mut self.raw) }
        }
    }
}

impl fmt::Debug for ArrowStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArrowStream").finish_non_exhaustive()
    }
}

/// Tables.
impl Engine {
    /// Loads a table of events, items or users, all or nothing. The options are `what`, `columns`, `exact_ids`,
    /// `type` and `key`. The report says how the columns were read. An error's row counts from the stream's start.
    pub fn import_arrow<'j>(&self, stream: ArrowStream, options: impl Into<Json<'j>>) -> Result<Value> {
        self.import_arrow_with_progress(stream, options, go_on)
    }

    /// As [`import_arrow`](Self::import_arrow), with a callback that is told the [`Progress`], and can cancel.
    pub fn import_arrow_with_progress<'j>(
        &self,
        mut stream: ArrowStream,
        options: impl Into<Json<'j>>,
        progress: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Value> {
        let options = options.into().into_c("options")?;
        let outcome = with_progress(progress, |callback, data| {
            // SAFETY: the arguments outlive the call, which releases the stream also when it fails.
            call_for_report(|report, error| unsafe {
                let status = sys::recsys_import_arrow(
                    self.raw,
                    &mut stream.raw,
                    options.as_ptr(),
                    callback,
                    data,
                    report,
                    error,
                );
                stream.raw.release = None;
                status
            })
        });
        #[cfg(feature = "arrow")]
        stream.resume_panic();
        outcome
    }
}
