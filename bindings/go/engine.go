package recsys

// #include "abi.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Version returns the version of the library, as "major.minor.patch", or "" if it cannot be loaded.
func Version() string {
	if requireLibrary() != nil {
		return ""
	}
	return C.GoString(C.recsys_version())
}

// An Engine holds events, attributes and models, and answers queries. All its methods, Close included, may be called
// from any number of goroutines at once. Queries wait neither for writes nor for training.
type Engine struct {
	handle *handle
}

// A handle counts the calls that are under way, so that whichever is last, a call or Close, closes the engine.
type handle struct {
	engine *C.recsys_engine
	state  atomic.Int64 // the number of calls, plus closed
}

const closed = 1 << 62

// hold returns the handle, which the caller must release, or nil if the engine is closed.
func (e *Engine) hold() *handle {
	if e == nil || e.handle == nil {
		return nil
	}
	for h := e.handle; ; {
		state := h.state.Load()
		if state&closed != 0 {
			return nil
		}
		if h.state.CompareAndSwap(state, state+1) {
			runtime.KeepAlive(e) // Or its cleanup could close it before it is held.
			return h
		}
	}
}

func (h *handle) release() {
	if h.state.Add(-1) == closed {
		C.recsys_close(h.engine)
	}
}

// Options belong to one open engine, and are not stored. [Engine.Configure] changes them.
type Options struct {
	Threads     int           // for training and batches; default one per core; 1 starts no thread
	MemoryLimit int64         // the bytes that one training may use; default 3/4 of the machine's or container's
	Durability  string        // "full", the default, survives a power loss; "process" only a crash, but is quicker
	BusyTimeout time.Duration // to wait for another process's write; default 5 s
	ReadOnly    bool          // refuse every write
	MustExist   bool          // do not create the file: the option "create", negated
	Retrain     *Retrain      // train each slot's model again in the background
	Extra       Object        // further keys, which override the above
}

// Retrain says when an engine trains its models again by itself. A new model is served only if it is no worse.
type Retrain struct {
	Events  int64         // once so many have arrived; default: not by their number
	Age     time.Duration // after so long, if any has arrived; default a day
	Threads int           // default 1
	Budget  time.Duration // default: the model's own
	Extra   Object        // further keys, which override the above
}

func (o *Options) object() Object {
	fields := Object{
		"threads":      o.Threads,
		"memory_limit": o.MemoryLimit,
		"durability":   o.Durability,
		"busy_timeout": o.BusyTimeout.Seconds(),
		"read_only":    o.ReadOnly,
	}
	if o.MustExist {
		fields["create"] = new(bool) // A false that is not taken for "not given".
	}
	if r := o.Retrain; r != nil {
		fields["retrain"] = given(
			Object{"events": r.Events, "age": r.Age.Seconds(), "threads": r.Threads, "budget": r.Budget.Seconds()},
			r.Extra)
	}
	return given(fields, o.Extra)
}

// Open opens the file at path, creating it if need be.
func Open(path string, options *Options) (*Engine, error) {
	c := begin()
	defer c.end()
	return c.open(c.string("path", path), options)
}

// OpenMemory opens an engine that lives in memory alone.
func OpenMemory(options *Options) (*Engine, error) {
	c := begin()
	defer c.end()
	return c.open(nil, options)
}

func (c *call) open(path *C.char, options *Options) (*Engine, error) {
	h, encoded := new(handle), c.object("options", orDefault(options).object())
	if err := c.do(func() C.recsys_status { return C.recsys_open(path, encoded, &h.engine, &c.failure) }); err != nil {
		return nil, err
	}
	e := &Engine{h}
	// Closing waits for a background retrain to stop, and other cleanups should not.
	runtime.AddCleanup(e, func(h *handle) { go (&Engine{h}).Close() }, h)
	return e, nil
}

// Close makes later calls fail with [ErrClosed]. It does not wait for calls that are under way: they run to their end,
// and the last of them, or of the open imports, closes the file. Closing again does nothing. The error is always nil,
// since every write was stored when it returned.
func (e *Engine) Close() error {
	if h := e.hold(); h != nil {
		h.state.Or(closed)
		h.release()
	}
	return nil
}

// Configure changes options and stored settings, all or none, by their names in recsys_configure:
//
//	engine.Configure(recsys.Object{"event_types": recsys.Object{"refund": -2}, "retain_days": 365})
func (e *Engine) Configure(changes Object) error {
	c := e.begin()
	defer c.end()
	encoded := c.object("changes", changes)
	return c.do(func() C.recsys_status { return C.recsys_configure(c.engine, encoded, &c.failure) })
}

// Refresh takes in what other engines have written to the file. Unless Threads is 1, the engine does so by itself.
func (e *Engine) Refresh() error {
	c := e.begin()
	defer c.end()
	return c.do(func() C.recsys_status { return C.recsys_refresh(c.engine, &c.failure) })
}

// Backup copies the data and the models to a new file at path, which must not exist. Queries go on meanwhile.
func (e *Engine) Backup(path string) error {
	c := e.begin()
	defer c.end()
	cpath := c.string("path", path)
	return c.do(func() C.recsys_status { return C.recsys_backup(c.engine, cpath, &c.failure) })
}

// A Description says what an engine holds. Its Raw also lists every model, with its options.
type Description struct {
	Version         string               `json:"version"`
	CPU             string               `json:"cpu"`
	Events          int64                `json:"events"`
	CountedEvents   int64                `json:"counted_events"` // with those of shipped or put popularity
	Users           int64                `json:"users"`
	Sessions        int64                `json:"sessions"`
	Items           int64                `json:"items"`
	EventsByType    map[string]int64     `json:"events_by_type"`
	Marks           map[string]uint64    `json:"marks"` // the highest sequence of each source
	Settings        Object               `json:"settings"`
	Options         Object               `json:"options"`
	Slots           map[string]ModelInfo `json:"slots"`
	BackgroundError string               `json:"background_error"` // why the background thread last failed
	Report
}

// Describe returns the engine's counts, settings and models.
func (e *Engine) Describe() (*Description, error) {
	c := e.begin()
	defer c.end()
	return doReport[Description](c, func() C.recsys_status { return C.recsys_describe(c.engine, &c.output, &c.failure) })
}
