//! What goes to C: strings that end in a NUL, and arrays.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::{mem, ptr};

use crate::{Error, MAX_ARRAY_SIZE, Result, Status};

/// C would cut the string short at its NUL, and so take it for another.
#[cold]
fn holds_nul(key: &str) -> Error {
    Error::new(Status::InvalidArgument, key, format!("{key} holds a NUL character"))
}

pub fn c_string(key: &str, text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| holds_nul(key))
}

pub fn c_path(path: &Path) -> Result<CString> {
    c_string("path", path.as_os_str().as_encoded_bytes())
}

/// Makes a fault of an event or of a row of attributes one of the data, as the library's own checks do.
pub fn blame_data(error: Error) -> Error {
    Error { status: Status::InvalidData, ..error }
}

/// Converts each element, and names the row of the first that fails.
pub fn c_array<I: IntoIterator, C>(
    key: &str,
    elements: I,
    mut convert: impl FnMut(I::Item) -> Result<C>,
) -> Result<Vec<C>> {
    let too_many = || Error::new(Status::TooLarge, key, format!("{key} has more than {MAX_ARRAY_SIZE} elements"));
    let elements = elements.into_iter();
    let at_least = elements.size_hint().0;
    if at_least > MAX_ARRAY_SIZE {
        return Err(too_many());
    }
    let mut array = Vec::with_capacity(at_least);
    for (row, element) in elements.enumerate() {
        if row == MAX_ARRAY_SIZE {
            return Err(too_many());
        }
        array.push(convert(element).map_err(|error| Error { row: Some(row), ..error })?);
    }
    Ok(array)
}

/// Holds the strings and lists of one call. The pointers that it gives are valid until it is cleared or dropped.
#[derive(Default)]
pub struct Arena {
    bytes: Chunks<u8>,
    lists: Chunks<*const c_char>,
}

impl Arena {
    #[inline]
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.lists.clear();
    }

    #[inline]
    pub fn string(&mut self, key: &str, text: &str) -> Result<*const c_char> {
        self.bytes.string(key, text)
    }

    #[inline]
    pub fn optional(&mut self, key: &str, text: Option<&str>) -> Result<*const c_char> {
        text.map_or(Ok(ptr::null()), |text| self.string(key, text))
    }

    #[inline]
    pub fn list(&mut self, key: &str, ids: &[&str]) -> Result<*const *const c_char> {
        let chunk = self.lists.with_room(ids.len());
        let start = chunk.len();
        for id in ids {
            chunk.push(self.bytes.string(key, id)?);
        }
        Ok(chunk.as_ptr().wrapping_add(start))
    }
}

/// Memory that grows by adding chunks, so that what it holds never moves.
#[derive(Default)]
struct Chunks<T> {
    current: Vec<T>,
    full: Vec<Vec<T>>,
}

impl<T> Chunks<T> {
    /// A chunk that takes `count` more elements in place.
    #[inline]
    fn with_room(&mut self, count: usize) -> &mut Vec<T> {
        if self.current.capacity() - self.current.len() < count {
            self.grow(count);
        }
        &mut self.current
    }

    fn grow(&mut self, count: usize) {
        let capacity = count.max(2 * self.current.capacity()).max(128);
        let last = mem::replace(&mut self.current, Vec::with_capacity(capacity));
        if !last.is_empty() {
            self.full.push(last);
        }
    }

    /// Keeps the largest chunk.
    fn clear(&mut self) {
        self.current.clear();
        self.full.clear();
    }
}

impl Chunks<u8> {
    #[inline]
    fn string(&mut self, key: &str, text: &str) -> Result<*const c_char> {
        if text.as_bytes().contains(&0) {
            return Err(holds_nul(key));
        }
        let chunk = self.with_room(text.len() + 1);
        let start = chunk.len();
        chunk.extend_from_slice(text.as_bytes());
        chunk.push(0);
        Ok(chunk.as_ptr().wrapping_add(start).cast())
    }
}
