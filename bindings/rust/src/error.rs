use std::fmt;

use crate::sys;

/// The outcome of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! statuses {
    ($($(#[$doc:meta])* $name:ident = $code:ident,)*) => {
        /// The kind of a failure.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Status {
            $($(#[$doc])* $name,)*
            /// A status of a library that is newer than this crate.
            Unknown(i32),
        }

        impl Status {
            /// The number that the C ABI gives this status.
            pub fn code(self) -> i32 {
                match self {
                    $(Self::$name => sys::$code,)*
                    Self::Unknown(code) => code,
                }
            }

            pub(crate) fn from_code(code: sys::recsys_status) -> Self {
                match code {
                    $(sys::$code => Self::$name,)*
                    _ => Self::Unknown(code),
                }
            }
        }
    };
}

statuses! {
    /// The call is wrong: an unknown option, a malformed rule.
    InvalidArgument = RECSYS_INVALID_ARGUMENT,
    /// An event or a row of attributes is wrong.
    InvalidData = RECSYS_INVALID_DATA,
    /// The input is past a limit, such as [`MAX_ID_BYTES`](crate::MAX_ID_BYTES).
    TooLarge = RECSYS_TOO_LARGE,
    /// There is no such file or slot.
    NotFound = RECSYS_NOT_FOUND,
    /// The model cannot learn from these events.
    UnsuitableData = RECSYS_UNSUITABLE_DATA,
    /// The progress callback asked to stop.
    Cancelled = RECSYS_CANCELLED,
    /// An allocation failed, or the work would pass `memory_limit`.
    OutOfMemory = RECSYS_OUT_OF_MEMORY,
    /// The file cannot be read or written, or the disk is full.
    Io = RECSYS_IO,
    /// Another process held the file for longer than `busy_timeout`.
    Busy = RECSYS_BUSY,
    /// A write to an engine or a file that is read-only.
    ReadOnly = RECSYS_READ_ONLY,
    /// Not a recsys file, or one of a newer format. It is left untouched.
    ForeignFile = RECSYS_FOREIGN_FILE,
    /// A recsys file that is damaged.
    Corrupt = RECSYS_CORRUPT,
    /// Training reached numbers that are not finite.
    Diverged = RECSYS_DIVERGED,
    /// A fault of the library.
    Internal = RECSYS_INTERNAL,
    /// The write is stored, so do not repeat it, but queries see it only after the next refresh or write.
    NotApplied = RECSYS_NOT_APPLIED,
}

/// Why a call failed. The engine stays usable and, but for [`Status::NotApplied`], nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) status: Status,
    pub(crate) message: String,
    pub(crate) key: String,
    pub(crate) row: Option<usize>,
}

impl Error {
    #[cold]
    pub(crate) fn new(status: Status, key: &str, message: String) -> Self {
        Self { status, message, key: key.to_owned(), row: None }
    }

    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The cause, in a sentence for a person.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The field, JSON key or file at fault, such as `rating`.
    pub fn key(&self) -> Option<&str> {
        (!self.key.is_empty()).then_some(&self.key)
    }

    /// The index of the element at fault in the list that the call was given.
    pub fn row(&self) -> Option<usize> {
        self.row
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.row {
            Some(row) => write!(f, "row {row}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
