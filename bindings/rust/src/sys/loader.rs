//! Loading the library at run time.

use std::error::Error as _;
use std::path::Path;
use std::sync::OnceLock;

use libloading::Library;

use super::Functions;
use crate::{Error, Result, Status};

const SONAME: &str = concat!("librecsys.so.", env!("CARGO_PKG_VERSION_MAJOR"));

static LOADED: OnceLock<(Functions, Library)> = OnceLock::new();

/// Loads the library from `path`, for the rest of the process. Loading runs the file's code, so choose it as you would
/// a program. Without this call, the first use looks for `librecsys.so.0` where the system keeps its libraries.
///
/// It fails with [`Status::NotFound`] if the file cannot be loaded, with [`Status::ForeignFile`] if it lacks a
/// function, and with [`Status::InvalidArgument`] if another copy is in use.
pub fn load(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let key = path.display().to_string();
    let failure = |status, error: libloading::Error| {
        Error::new(status, &key, format!("cannot load librecsys: {}", error.source().unwrap_or(&error)))
    };
    // SAFETY: the program trusts the file as it would one that it links to. Its functions are only kept along with it.
    let (found, library) = unsafe {
        let library = Library::new(path).map_err(|error| failure(Status::NotFound, error))?;
        (Functions::find(&library).map_err(|error| failure(Status::ForeignFile, error))?, library)
    };
    let open = found.recsys_open;
    if !std::ptr::fn_addr_eq(open, LOADED.get_or_init(|| (found, library)).0.recsys_open) {
        return Err(Error::new(
            Status::InvalidArgument,
            &key,
            format!("cannot load {key}: another librecsys is in use"),
        ));
    }
    Ok(())
}

pub fn load_default() -> Result<()> {
    if LOADED.get().is_some() {
        return Ok(());
    }
    // Another thread may load a copy meanwhile, which is as good.
    load(SONAME).or_else(|error| LOADED.get().map(|_| ()).ok_or(error))
}

#[inline]
pub fn functions() -> &'static Functions {
    &LOADED.get().expect("require_library comes before the first call").0
}
