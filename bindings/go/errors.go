package recsys

// #include "abi.h"
import "C"

import (
	"errors"
	"fmt"
)

// A Status is a kind of failure, for use with [errors.Is]. The set is open: a newer library may return others.
type Status int32

// The statuses of the C ABI.
const (
	ErrInvalidArgument Status = C.RECSYS_INVALID_ARGUMENT // the call is wrong: an unknown option, a malformed rule
	ErrInvalidData     Status = C.RECSYS_INVALID_DATA     // an event or a row is wrong
	ErrTooLarge        Status = C.RECSYS_TOO_LARGE        // input past a limit
	ErrNotFound        Status = C.RECSYS_NOT_FOUND        // no such file or slot
	ErrUnsuitableData  Status = C.RECSYS_UNSUITABLE_DATA  // the model cannot learn from these events
	ErrCancelled       Status = C.RECSYS_CANCELLED        // the context ended; the error matches the context's too
	ErrOutOfMemory     Status = C.RECSYS_OUT_OF_MEMORY    // an allocation failed, or would pass the memory limit
	ErrIO              Status = C.RECSYS_IO               // the file cannot be read or written
	ErrBusy            Status = C.RECSYS_BUSY             // another process held the file for too long
	ErrReadOnly        Status = C.RECSYS_READ_ONLY        // a write to an engine or a file that is read-only
	ErrForeignFile     Status = C.RECSYS_FOREIGN_FILE     // not a recsys file, or one of a newer format
	ErrCorrupt         Status = C.RECSYS_CORRUPT          // a recsys file that is damaged
	ErrDiverged        Status = C.RECSYS_DIVERGED         // training reached numbers that are not finite
	ErrInternal        Status = C.RECSYS_INTERNAL         // a fault of the library
	ErrNotApplied      Status = C.RECSYS_NOT_APPLIED      // the write is stored, so do not repeat it, but not yet seen
)

var statusNames = map[Status]string{
	ErrInvalidArgument: "invalid argument",
	ErrInvalidData:     "invalid data",
	ErrTooLarge:        "too large",
	ErrNotFound:        "not found",
	ErrUnsuitableData:  "unsuitable data",
	ErrCancelled:       "cancelled",
	ErrOutOfMemory:     "out of memory",
	ErrIO:              "input or output failed",
	ErrBusy:            "busy",
	ErrReadOnly:        "read-only",
	ErrForeignFile:     "foreign file",
	ErrCorrupt:         "corrupt",
	ErrDiverged:        "diverged",
	ErrInternal:        "internal fault",
	ErrNotApplied:      "stored but not applied",
}

func (s Status) Error() string {
	if name, ok := statusNames[s]; ok {
		return "recsys: " + name
	}
	return fmt.Sprintf("recsys: status %d", int32(s))
}

// ErrClosed matches the error of a call on an engine that is closed, or on an import that has ended. The status of
// that error is [ErrInvalidArgument].
var ErrClosed = errors.New("recsys: closed")

// An Error says why a call failed. Unless its status is [ErrNotApplied], the call changed nothing.
type Error struct {
	Status  Status
	Message string // the cause, for a person
	Key     string // the field, JSON key or file at fault, if any
	Row     int64  // the index of the element at fault in the call's slice, or -1

	cause error
}

const noRow = -1

func newError(status Status, key, message string) *Error {
	return &Error{Status: status, Message: message, Key: key, Row: noRow}
}

func (e *Error) because(cause error) *Error {
	e.cause = cause
	return e
}

func (e *Error) Error() string {
	if e.Row != noRow {
		return fmt.Sprintf("recsys: row %d: %s", e.Row, e.Message)
	}
	return "recsys: " + e.Message
}

// Unwrap returns the status and, where the failure began in Go, the error behind it.
func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.Status}
	}
	return []error{e.Status, e.cause}
}
