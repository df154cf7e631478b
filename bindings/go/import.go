package recsys

// #include "abi.h"
import "C"

import (
	"runtime"
	"sync"
)

// An Import is a load of events of any size. It is staged while other writes go on, and shows all at once at Commit. It
// keeps its engine open until it ends. Goroutines may share it, and take turns.
type Import struct {
	mutex   sync.Mutex
	load    *C.recsys_import // nil once it has ended
	cleanup runtime.Cleanup
}

// ImportOptions are those of [Engine.BeginImport].
type ImportOptions struct {
	Key   string // names the load; if one of that key was ever committed, this one adds nothing
	Extra Object // further keys, which override the above
}

// An ImportReport says what a load added.
type ImportReport struct {
	Added    int64 `json:"added"`
	Skipped  int64 `json:"skipped"`
	Repeated bool  `json:"repeated"` // its key had been committed before
	Report
}

// BeginImport begins a load, which must end in Commit or Abort. It is safe to defer Abort.
func (e *Engine) BeginImport(options *ImportOptions) (*Import, error) {
	c := e.begin()
	defer c.end()
	options = orDefault(options)
	im, encoded := new(Import), c.object("options", given(Object{"key": options.Key}, options.Extra))
	err := c.do(func() C.recsys_status { return C.recsys_import_begin(c.engine, encoded, &im.load, &c.failure) })
	if err != nil {
		return nil, err
	}
	im.cleanup = runtime.AddCleanup(im, func(load *C.recsys_import) { go abort(load) }, im.load)
	return im, nil
}

// begin starts a call. The mutex must be held.
func (im *Import) begin() *call {
	c := newCall()
	if im.load == nil {
		c.err = newError(ErrInvalidArgument, "import", "the import has ended").because(ErrClosed)
	}
	return c
}

// take hands over the duty to end the load. The mutex must be held.
func (im *Import) take() *C.recsys_import {
	im.cleanup.Stop()
	load := im.load
	im.load = nil
	return load
}

// Append stages all the events or none. After a failure the import can go on. The events may not have a Source.
func (im *Import) Append(events ...Event) error {
	im.mutex.Lock()
	defer im.mutex.Unlock()
	c := im.begin()
	defer c.end()
	converted := convertRows(c, events, ErrInvalidData, (*call).event)
	return c.do(func() C.recsys_status {
		return C.recsys_import_append(im.load, converted, length(events), C.sizeof_recsys_event, &c.failure)
	})
}

// Commit adds what was staged. It ends the import, also when it fails.
func (im *Import) Commit() (*ImportReport, error) {
	im.mutex.Lock()
	defer im.mutex.Unlock()
	c := im.begin()
	defer c.end()
	return doReport[ImportReport](c, func() C.recsys_status {
		return C.recsys_import_commit(im.take(), &c.output, &c.failure)
	})
}

// Abort discards what was staged. It does nothing once the import has ended.
func (im *Import) Abort() {
	im.mutex.Lock()
	defer im.mutex.Unlock()
	if im.load != nil {
		abort(im.take())
	}
}

func abort(load *C.recsys_import) { C.recsys_import_abort(load) }
