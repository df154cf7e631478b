"""The library's failures as exceptions. Each is also the built-in exception that Python would raise in its place."""

from contextlib import suppress
from enum import IntEnum


class Status(IntEnum):
    """The ABI's statuses. The set is open, so `Error.status` may also be a plain int."""

    INVALID_ARGUMENT = 1
    INVALID_DATA = 2
    TOO_LARGE = 3
    NOT_FOUND = 4
    UNSUITABLE_DATA = 5
    CANCELLED = 6
    OUT_OF_MEMORY = 7
    IO = 8
    BUSY = 9
    READ_ONLY = 10
    FOREIGN_FILE = 11
    CORRUPT = 12
    DIVERGED = 13
    INTERNAL = 14
    NOT_APPLIED = 15


class Error(Exception):
    """A failed call. It changed nothing, unless the status is NOT_APPLIED: then the write is stored.

    `key` is the field, option or file at fault, and `row` the index of the element at fault; either may be None.
    """

    def __init__(self, message: str, status: int = Status.INTERNAL, key: str | None = None, row: int | None = None):
        super().__init__(message)
        self.status = status
        self.key = key
        self.row = row


class InvalidValueError(Error, ValueError):
    """A wrong argument or row, input past a limit, data that does not suit the model, or a closed engine."""


class InvalidTypeError(Error, TypeError):
    """A value of the wrong type, or a field that does not exist."""


class NotFoundError(Error, LookupError):
    """No such file or slot."""


class StorageError(Error, OSError):
    """The file cannot be read or written, or is busy, read-only, foreign or damaged."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed, or the work would pass `memory_limit`."""


_CLASSES: dict[int, type[Error]] = {
    Status.INVALID_ARGUMENT: InvalidValueError,
    Status.INVALID_DATA: InvalidValueError,
    Status.TOO_LARGE: InvalidValueError,
    Status.UNSUITABLE_DATA: InvalidValueError,
    Status.NOT_FOUND: NotFoundError,
    Status.OUT_OF_MEMORY: OutOfMemoryError,
    Status.IO: StorageError,
    Status.BUSY: StorageError,
    Status.READ_ONLY: StorageError,
    Status.FOREIGN_FILE: StorageError,
    Status.CORRUPT: StorageError,
}


def error_for(message: str, status: int, key: str, row: int, kind: type[Error] | None = None) -> Error:
    """Makes the exception for an error of the ABI."""
    with suppress(ValueError):
        status = Status(status)
    error = (kind or _CLASSES.get(status, Error))(message, status, key or None, row if row >= 0 else None)
    if row >= 0:
        error.add_note(f"in row {row}")
    return error


def located(cause: BaseException, status: int, key: str, row: int) -> BaseException:
    """Gives a failed conversion its key and row. Any other exception, such as KeyboardInterrupt, stays as it is."""
    if isinstance(cause, Error) or not isinstance(cause, TypeError | ValueError | OverflowError | BufferError):
        return cause
    kind = InvalidTypeError if isinstance(cause, TypeError) else InvalidValueError
    return error_for(f"{key}: {cause}" if key else str(cause), status, key, row, kind).with_traceback(
        cause.__traceback__
    )
