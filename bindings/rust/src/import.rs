use std::borrow::Borrow;
use std::mem::ManuallyDrop;

use crate::call::{call, call_for_pointer, call_for_report};
use crate::event::{EVENT_SIZE, c_events};
use crate::marshal::Arena;
use crate::{Engine, Event, Json, Result, Value, sys};

/// A load of any size, which shows all at once at [`commit`](Self::commit). Dropping it discards what it staged.
///
/// Other writes go on meanwhile. If the engine is dropped first, its file stays open until the import ends.
#[derive(Debug)]
#[must_use = "an import adds nothing until it is committed"]
pub struct Import {
    raw: *mut sys::recsys_import,
}

// SAFETY: an import may pass between threads.
unsafe impl Send for Import {}
// SAFETY: only `&mut self` and `self` reach it.
unsafe impl Sync for Import {}

/// Large loads.
impl Engine {
    /// Begins an import. With the option `key`, it adds nothing if a load of that key was ever committed.
    pub fn import<'j>(&self, options: impl Into<Json<'j>>) -> Result<Import> {
        let options = options.into().into_c("options")?;
        // SAFETY: the arguments outlive the call.
        call_for_pointer(|import, error| unsafe { sys::recsys_import_begin(self.raw, options.as_ptr(), import, error) })
            .map(|raw| Import { raw })
    }
}

impl Import {
    /// Stages all the events or none. After a failure, the import can go on. The events may not have a source.
    pub fn append<'a>(&mut self, events: impl IntoIterator<Item: Borrow<Event<'a>>>) -> Result<()> {
        let mut arena = Arena::default();
        let events = c_events(events, &mut arena)?;
        // SAFETY: the events and their arena outlive the call.
        call(|error| unsafe {
            sys::recsys_import_append(self.raw, events.as_ptr(), events.len() as u64, EVENT_SIZE, error)
        })
    }

    /// Shows what was staged, and reports how many events were `added`.
    pub fn commit(self) -> Result<Value> {
        let import = ManuallyDrop::new(self);
        // SAFETY: the call frees the import, also when it fails, and it is not dropped.
        call_for_report(|report, error| unsafe { sys::recsys_import_commit(import.raw, report, error) })
    }

    /// Discards what was staged, as dropping does.
    pub fn abort(self) {}
}

impl Drop for Import {
    fn drop(&mut self) {
        // SAFETY: it was not committed.
        unsafe { sys::recsys_import_abort(self.raw) }
    }
}
