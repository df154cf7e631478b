//! What comes back from C: errors, reports, handles and strings.
//!
//! The closure that a `call` function takes makes one call of the ABI, and returns its status.

use std::ffi::{CStr, c_char};
use std::ptr;

use crate::{Error, Result, Status, Value, sys};

pub type ErrorOutput = *mut *mut sys::recsys_error;

/// Makes a fallible call, which `function` passes its last argument to.
#[inline]
pub fn call(function: impl FnOnce(ErrorOutput) -> sys::recsys_status) -> Result<()> {
    let mut error = ptr::null_mut();
    match function(&mut error) {
        sys::RECSYS_OK => Ok(()),
        // SAFETY: a failed call leaves an error, which is ours to free.
        _ => Err(unsafe { take_error(error) }),
    }
}

/// The same for a call that returns a pointer through the argument before the last.
#[inline]
pub fn call_for_pointer<T>(function: impl FnOnce(*mut *mut T, ErrorOutput) -> sys::recsys_status) -> Result<*mut T> {
    let mut pointer = ptr::null_mut();
    call(|error| function(&mut pointer, error))?;
    Ok(pointer)
}

/// The same where that pointer is to a JSON string.
pub fn call_for_report(function: impl FnOnce(*mut *mut c_char, ErrorOutput) -> sys::recsys_status) -> Result<Value> {
    let text = call_for_pointer(function)?;
    // SAFETY: a call that succeeds leaves a string, which is ours to free.
    let report = unsafe {
        let report = serde_json::from_slice(CStr::from_ptr(text).to_bytes());
        sys::recsys_string_free(text);
        report
    };
    report.map_err(|error| Error::new(Status::Internal, "", format!("the library's report is not JSON: {error}")))
}

/// # Safety
///
/// `bytes` points to `size` bytes that the library has handed over.
pub unsafe fn take_bytes(bytes: *mut c_char, size: u64) -> Vec<u8> {
    // SAFETY: the caller's promise.
    unsafe {
        let copy = std::slice::from_raw_parts(bytes.cast::<u8>(), size as usize).to_vec();
        sys::recsys_string_free(bytes);
        copy
    }
}

#[cold]
unsafe fn take_error(error: *mut sys::recsys_error) -> Error {
    // SAFETY: the strings are copied before the error is freed. They may quote a path, which need not be UTF-8.
    unsafe {
        let copy = Error {
            status: Status::from_code(sys::recsys_error_status(error)),
            message: CStr::from_ptr(sys::recsys_error_message(error)).to_string_lossy().into_owned(),
            key: CStr::from_ptr(sys::recsys_error_key(error)).to_string_lossy().into_owned(),
            row: sys::recsys_error_row(error).try_into().ok(),
        };
        sys::recsys_error_free(error);
        copy
    }
}

/// # Safety
///
/// `text` is a string of the library's, which stays as it is for `'a`.
#[inline]
pub unsafe fn borrowed_str<'a>(text: *const c_char) -> &'a str {
    // SAFETY: the caller's promise.
    checked_str(unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// Ids come from files, so the soundness of `str` does not rest on the library's having checked them.
#[inline]
pub fn checked_str(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("the library's strings are UTF-8")
}
