package recsys

// #include "abi.h"
import "C"

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// A call is one trip into the library: convert the arguments, then do, then end. The first fault sticks, and makes do
// return it without entering the library, so conversions need no checks of their own. Calls are pooled.
type call struct {
	*workspace
	held   *handle
	engine *C.recsys_engine

	err    *Error
	row    int    // that is being converted
	refuse Status // for a value that cannot be converted

	// What the library returns. end frees them.
	failure *C.recsys_error
	output  *C.char
}

// A workspace is what a call keeps from one use to the next.
type workspace struct {
	arena  arena
	result *C.recsys_result // made by the first query
	names  recentNames
}

func (w *workspace) freeResult() {
	if result := w.result; result != nil {
		w.result = nil
		C.recsys_result_free(result)
	}
}

func (w *workspace) free() {
	w.arena.reset(0)
	w.freeResult()
}

var calls = sync.Pool{New: func() any {
	c := &call{workspace: new(workspace)}
	runtime.AddCleanup(c, (*workspace).free, c.workspace)
	return c
}}

func newCall() *call {
	c := calls.Get().(*call)
	c.row, c.refuse = noRow, ErrInvalidArgument
	return c
}

// begin starts a call that needs no engine.
func begin() *call {
	c := newCall()
	c.err = requireLibrary()
	return c
}

// begin starts a call, and keeps the engine open until it ends.
func (e *Engine) begin() *call {
	c := newCall()
	if c.held = e.hold(); c.held != nil {
		c.engine = c.held.engine
	} else {
		c.err = newError(ErrInvalidArgument, "engine", "the engine is closed").because(ErrClosed)
	}
	return c
}

func (c *call) end() {
	held, failure, output := c.held, c.failure, c.output
	*c = call{workspace: c.workspace}
	c.arena.reset(largestKeptChunk)
	calls.Put(c)
	if failure != nil {
		C.recsys_error_free(failure)
	}
	if output != nil {
		C.recsys_string_free(output)
	}
	if held != nil {
		held.release()
	}
}

// do runs a function of the ABI, which must be given &c.failure, unless the call has already failed.
func (c *call) do(function func() C.recsys_status) error {
	if c.err != nil {
		return c.err
	}
	status := function()
	if status == C.RECSYS_OK {
		return nil
	}
	c.err = &Error{
		Status:  Status(status),
		Message: C.GoString(C.recsys_error_message(c.failure)),
		Key:     C.GoString(C.recsys_error_key(c.failure)),
		Row:     int64(C.recsys_error_row(c.failure)),
	}
	return c.err
}

// fail refuses the value that is being converted.
func (c *call) fail(key, problem string, cause error) {
	if c.err == nil {
		c.err = &Error{Status: c.refuse, Message: key + " " + problem, Key: key, Row: int64(c.row), cause: cause}
	}
}

// string copies s for the library.
func (c *call) string(key, s string) *C.char {
	if strings.IndexByte(s, 0) >= 0 {
		c.fail(key, "holds a NUL character", nil)
	}
	room := c.arena.take(len(s) + 1)
	room[copy(room, s)] = 0
	return (*C.char)(unsafe.Pointer(&room[0]))
}

// optional is string, but that an empty one is NULL.
func (c *call) optional(key, s string) *C.char {
	if s == "" {
		return nil
	}
	return c.string(key, s)
}

// object encodes o for the library. A nil one is NULL.
func (c *call) object(key string, o Object) *C.char {
	if o == nil {
		return nil
	}
	encoded, err := encode(o)
	if err != nil {
		c.fail(key, "cannot be written as JSON: "+err.Error(), err)
	}
	return c.string(key, string(encoded))
}

func (c *call) unsigned(key string, n int) C.uint64_t {
	if n < 0 {
		c.fail(key, "is negative", nil)
	}
	return C.uint64_t(n)
}

// list copies the ids of one field.
func (c *call) list(key string, ids []string) **C.char {
	if len(ids) == 0 {
		return nil
	}
	pointers := array[*C.char](&c.arena, len(ids))
	for i, id := range ids {
		pointers[i] = c.string(key, id)
	}
	return &pointers[0]
}

// convertRows converts the slice that a call is about, so that a fault has its row and the status refuse.
func convertRows[From, To any](c *call, rows []From, refuse Status, convert func(*call, *From, *To)) *To {
	converted := array[To](&c.arena, len(rows))
	c.refuse = refuse
	for c.row = 0; c.row < len(rows) && c.err == nil; c.row++ {
		convert(c, &rows[c.row], &converted[c.row])
	}
	c.row, c.refuse = noRow, ErrInvalidArgument
	return unsafe.SliceData(converted)
}

// idRows converts the ids that a call is about.
func (c *call) idRows(key string, ids []string) **C.char {
	return convertRows(c, ids, ErrInvalidArgument, func(c *call, id *string, to **C.char) { *to = c.string(key, *id) })
}

func length[T any](slice []T) C.uint64_t { return C.uint64_t(len(slice)) }

func flagIf(set bool, flag C.uint64_t) C.uint64_t {
	if set {
		return flag
	}
	return 0
}

// view returns a string of the library's without copying it, so it is valid only as long as the original.
func view(s *C.char) string {
	start, size := (*byte)(unsafe.Pointer(s)), 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(start), size)) != 0 {
		size++
	}
	return unsafe.String(start, size)
}
