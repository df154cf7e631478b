use std::borrow::Borrow;
use std::ffi::{CStr, c_char};
use std::path::Path;
use std::ptr;

use crate::call::{ErrorOutput, call, call_for_pointer, call_for_report};
use crate::event::{EVENT_SIZE, c_events};
use crate::marshal::{Arena, blame_data, c_array, c_path, c_string};
use crate::{Event, Json, Result, Value, sys};

/// An open database, with its events, attributes and models. Dropping it closes it.
///
/// Any number of threads may call one engine at once, so share it by reference or in an [`Arc`](std::sync::Arc). It
/// cannot be closed while a call is under way:
///
/// ```compile_fail,E0505
/// let engine = recsys::Engine::in_memory(()).unwrap();
/// std::thread::scope(|scope| {
///     scope.spawn(|| engine.train(()));
///     drop(engine);
/// });
/// ```
#[derive(Debug)]
pub struct Engine {
    pub(crate) raw: *mut sys::recsys_engine,
}

// SAFETY: any thread may close an engine.
unsafe impl Send for Engine {}
// SAFETY: every call but closing is thread-safe.
unsafe impl Sync for Engine {}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the engine, so no call is under way.
        unsafe { sys::recsys_close(self.raw) }
    }
}

/// Opening and configuring.
impl Engine {
    /// Opens the file at `path`, creating it if need be. The options are `threads`, `memory_limit`, `durability`,
    /// `busy_timeout`, `read_only`, `create` and `retrain`.
    pub fn open<'j>(path: impl AsRef<Path>, options: impl Into<Json<'j>>) -> Result<Self> {
        Self::open_at(Some(&c_path(path.as_ref())?), options.into())
    }

    /// Opens an engine that lives in memory alone, with the options of [`open`](Self::open).
    pub fn in_memory<'j>(options: impl Into<Json<'j>>) -> Result<Self> {
        Self::open_at(None, options.into())
    }

    fn open_at(path: Option<&CStr>, options: Json<'_>) -> Result<Self> {
        sys::require_library()?;
        let path = path.map_or(ptr::null(), CStr::as_ptr);
        let options = options.into_c("options")?;
        // SAFETY: the arguments outlive the call.
        let raw = call_for_pointer(|engine, error| unsafe { sys::recsys_open(path, options.as_ptr(), engine, error) })?;
        Ok(Self { raw })
    }

    /// Changes options of [`open`](Self::open) and the stored settings, all or none. The settings are `event_types`,
    /// `rating_scale`, `catalogue`, `default_rules` and `retain_days`.
    pub fn configure<'j>(&self, changes: impl Into<Json<'j>>) -> Result<()> {
        let changes = changes.into().into_c("changes")?;
        // SAFETY: the arguments outlive the call.
        call(|error| unsafe { sys::recsys_configure(self.raw, changes.as_ptr(), error) })
    }

    /// Takes in what other engines have written to the file. Every write does this too, as does the background thread.
    pub fn refresh(&self) -> Result<()> {
        // SAFETY: the engine is open.
        call(|error| unsafe { sys::recsys_refresh(self.raw, error) })
    }

    /// Reports the counts, settings, options and slots, and every model with its options.
    pub fn describe(&self) -> Result<Value> {
        // SAFETY: the engine is open.
        call_for_report(|report, error| unsafe { sys::recsys_describe(self.raw, report, error) })
    }

    /// Copies the file as it is now to a new one at `path`, which must not exist.
    pub fn backup(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = c_path(path.as_ref())?;
        // SAFETY: the arguments outlive the call.
        call(|error| unsafe { sys::recsys_backup(self.raw, path.as_ptr(), error) })
    }
}

/// Writes. Each is all or nothing. Once it has returned it is stored, and the next query reflects it.
impl Engine {
    /// Adds events, and returns how many were skipped: replays, late events of forgotten users, and those that are
    /// older than `retain_days`. Each call syncs the disk, so add them in batches.
    pub fn add_events<'a>(&self, events: impl IntoIterator<Item: Borrow<Event<'a>>>) -> Result<usize> {
        let mut arena = Arena::default();
        let events = c_events(events, &mut arena)?;
        let mut skipped = 0;
        // SAFETY: the events and their arena outlive the call.
        call(|error| unsafe {
            sys::recsys_add_events(self.raw, events.as_ptr(), events.len() as u64, EVENT_SIZE, &mut skipped, error)
        })?;
        Ok(skipped as usize)
    }

    /// Merges attributes into those of each item, which joins the catalogue. A row is an id and a flat object of
    /// strings, numbers, booleans and lists of strings. A null removes its key, and `json!` turns a NaN into a null.
    pub fn put_items<'j>(&self, rows: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Json<'j>>)>) -> Result<()> {
        // SAFETY: `put` passes an array that outlives the call.
        put(rows, |rows, count, size, error| unsafe { sys::recsys_put_items(self.raw, rows, count, size, error) })
    }

    /// As [`put_items`](Self::put_items), for users.
    pub fn put_users<'j>(&self, rows: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Json<'j>>)>) -> Result<()> {
        // SAFETY: `put` passes an array that outlives the call.
        put(rows, |rows, count, size, error| unsafe { sys::recsys_put_users(self.raw, rows, count, size, error) })
    }

    /// Sets the popularity of items to totals over many engines, this one included. The rows are the sums of their
    /// [`scan`](Self::scan)s of `popularity`, and `events` that of their `counted_events`.
    /// It replaces the last such call.
    pub fn put_popularity<'j>(
        &self,
        rows: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Json<'j>>)>,
        events: u64,
    ) -> Result<()> {
        // SAFETY: `put` passes an array that outlives the call.
        put(rows, |rows, count, size, error| unsafe {
            sys::recsys_put_popularity(self.raw, rows, count, size, events, error)
        })
    }

    /// Takes items out of the catalogue until they are put again. Their events and attributes stay.
    pub fn remove_items(&self, items: impl IntoIterator<Item: AsRef<str>>) -> Result<Value> {
        // SAFETY: `with_ids` passes an array that outlives the call.
        with_ids("items", items, |ids, count, report, error| unsafe {
            sys::recsys_remove_items(self.raw, ids, count, report, error)
        })
    }

    /// Makes `users` other ids of the user `into`, for good.
    pub fn merge_users(&self, users: impl IntoIterator<Item: AsRef<str>>, into: &str) -> Result<Value> {
        let into = c_string("into", into)?;
        // SAFETY: `into` and the array that `with_ids` passes outlive the call.
        with_ids("users", users, |ids, count, report, error| unsafe {
            sys::recsys_merge_users(self.raw, ids, count, into.as_ptr(), report, error)
        })
    }

    /// Erases users, with their sessions, events, attributes and rows in every model. If the report's `done` is false,
    /// they are hidden but still in the file: call again to finish.
    pub fn forget_users(&self, users: impl IntoIterator<Item: AsRef<str>>) -> Result<Value> {
        // SAFETY: `with_ids` passes an array that outlives the call.
        with_ids("users", users, |ids, count, report, error| unsafe {
            sys::recsys_forget_users(self.raw, ids, count, report, error)
        })
    }
}

fn put<'j>(
    rows: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Json<'j>>)>,
    function: impl FnOnce(*const sys::recsys_attributes, u64, u64, ErrorOutput) -> sys::recsys_status,
) -> Result<()> {
    let mut arena = Arena::default();
    let rows = c_array("rows", rows, |(id, attributes)| {
        Ok(sys::recsys_attributes {
            id: arena.string("id", id.as_ref()).map_err(blame_data)?,
            attributes: arena.string("attributes", attributes.into().as_str()).map_err(blame_data)?,
        })
    })?;
    call(|error| function(rows.as_ptr(), rows.len() as u64, size_of::<sys::recsys_attributes>() as u64, error))
}

pub(crate) fn with_ids(
    key: &str,
    ids: impl IntoIterator<Item: AsRef<str>>,
    function: impl FnOnce(*const *const c_char, u64, *mut *mut c_char, ErrorOutput) -> sys::recsys_status,
) -> Result<Value> {
    let mut arena = Arena::default();
    let ids = c_array(key, ids, |id| arena.string(key, id.as_ref()))?;
    call_for_report(|report, error| function(ids.as_ptr(), ids.len() as u64, report, error))
}
