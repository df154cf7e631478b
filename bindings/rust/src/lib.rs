//! An embedded recommender: one library, one file, no server. Feed an [`Engine`] events, and ask it what to show.
//!
//! ```
//! use recsys::{Engine, Event, Request, json};
//!
//! let engine = Engine::in_memory(())?;
//! let views = [("ann", "tent"), ("ann", "stove"), ("bob", "tent")];
//! engine.add_events(views.map(|(user, item)| Event::new().user(user).item(item)))?;
//! engine.train(json!({"model": "item-knn"}))?;
//!
//! let answer = engine.recommend(&Request::new().user("bob"))?;
//! assert!(answer.ids().eq(["stove"]));
//! # Ok::<(), recsys::Error>(())
//! ```
//!
//! The crate wraps `librecsys`, whose header `recsys_c.h` is the reference for the keys of every option, rule and
//! report. Options go in as [`Json`], where `()` means the defaults, and reports come back as a [`Value`].
//!
//! # Features
//!
//! - `load`: load the library at run time, instead of linking to the one that pkg-config finds.
//! - `arrow`: make an [`ArrowStream`] of any `RecordBatchReader` of arrow-rs.

pub mod als;
mod answer;
mod arrow;
mod call;
mod cursor;
mod engine;
mod error;
mod event;
mod import;
mod json;
mod marshal;
mod models;
mod progress;
mod queries;
mod request;
mod sys;

pub use answer::{Answer, Answers, AnswersIter, Item, Items, OwnedAnswer};
pub use arrow::ArrowStream;
pub use cursor::Cursor;
pub use engine::Engine;
pub use error::{Error, Result, Status};
pub use event::Event;
pub use import::Import;
pub use json::Json;
pub use progress::Progress;
pub use request::Request;
pub use serde_json::{Value, json};
#[cfg(feature = "load")]
pub use sys::loader::load;

/// The most bytes in an id, or in the name of a type, a source or a slot.
pub const MAX_ID_BYTES: usize = sys::RECSYS_MAX_ID_BYTES;
/// The most bytes in the text of an event, or in any one [`Json`].
pub const MAX_TEXT_BYTES: usize = sys::RECSYS_MAX_TEXT_BYTES;
/// The deepest that arrays and objects may lie within each other.
pub const MAX_JSON_DEPTH: usize = sys::RECSYS_MAX_JSON_DEPTH;
/// The most elements in any one list. An [`Import`] takes any number of lists.
pub const MAX_ARRAY_SIZE: usize = sys::RECSYS_MAX_ARRAY_SIZE;

/// The version of the library in use, as `major.minor.patch`. It fails only if the library cannot be loaded.
pub fn version() -> Result<&'static str> {
    sys::require_library()?;
    // SAFETY: the string is static.
    Ok(unsafe { call::borrowed_str(sys::recsys_version()) })
}
