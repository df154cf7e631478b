//! Streams made of the readers of arrow-rs.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::ArrowStream;

/// The `ArrowStream` keeps a share, so that the reader's own `Drop` does not run below C frames either.
pub type Shared = Arc<Mutex<GuardedReader>>;

/// Stops what safe code can do, but the C interface cannot bear: a panic, a batch that does not fit the schema, and a
/// NUL in an error's message.
pub struct GuardedReader {
    reader: Box<dyn RecordBatchReader + Send>,
    schema: SchemaRef,
    panic: Option<Box<dyn Any + Send>>,
}

impl GuardedReader {
    fn next(&mut self) -> Option<Result<RecordBatch, ArrowError>> {
        let next = panic::catch_unwind(AssertUnwindSafe(|| {
            let batch = self.reader.next()?;
            let batch = batch.and_then(|batch| RecordBatch::try_new(self.schema.clone(), batch.columns().to_vec()));
            Some(batch.map_err(|error| error.to_string().replace('\0', "\\0")))
        }));
        let next = next.unwrap_or_else(|panic| {
            self.panic = Some(panic);
            Some(Err("the reader panicked".to_owned()))
        });
        Some(next?.map_err(ArrowError::CDataInterface))
    }
}

impl ArrowStream {
    /// Streams the batches of `reader`. If it panics, the import adds nothing, and the panic goes on in the caller.
    pub fn new(reader: impl RecordBatchReader + Send + 'static) -> Self {
        let schema = reader.schema();
        let shared =
            Arc::new(Mutex::new(GuardedReader { reader: Box::new(reader), schema: schema.clone(), panic: None }));
        let source = Arc::clone(&shared);
        let batches = std::iter::from_fn(move || source.lock().unwrap().next());
        let mut exported = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)));
        // SAFETY: arrow-rs keeps to the interface, and the guard sees to the rest.
        let mut stream = unsafe { Self::from_raw((&raw mut exported).cast()) };
        stream.reader = Some(shared);
        stream
    }

    pub(super) fn resume_panic(&self) {
        if let Some(panic) = self.reader.as_ref().and_then(|reader| reader.lock().unwrap().panic.take()) {
            panic::resume_unwind(panic);
        }
    }
}
