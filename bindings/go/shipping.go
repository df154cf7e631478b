package recsys

// #include "abi.h"
import "C"

import (
	"bytes"
	"unsafe"
)

// ExportOptions are those of [Engine.ExportModel].
type ExportOptions struct {
	Slot     string // default "default"
	Personal bool   // include the users' ids and their trained rows
	Extra    Object // further keys, which override the above
}

func (o *ExportOptions) object() Object {
	return given(Object{"slot": o.Slot, "personal": o.Personal}, o.Extra)
}

// StoreOptions say where a model from elsewhere goes.
type StoreOptions struct {
	Slot  string // default "default"
	Extra Object // further keys, which override the above
}

func (o *StoreOptions) object() Object { return given(Object{"slot": o.Slot}, o.Extra) }

// ExportModel writes a slot's model as one safetensors file, with what an empty engine needs to serve it. A file at
// path is replaced, all at once.
func (e *Engine) ExportModel(path string, options *ExportOptions) error {
	c := e.begin()
	defer c.end()
	cpath, encoded := c.string("path", path), c.object("options", orDefault(options).object())
	return c.do(func() C.recsys_status { return C.recsys_export_model(c.engine, encoded, cpath, &c.failure) })
}

// ExportModelBytes is [Engine.ExportModel] into memory.
func (e *Engine) ExportModelBytes(options *ExportOptions) ([]byte, error) {
	c := e.begin()
	defer c.end()
	var size C.uint64_t
	encoded := c.object("options", orDefault(options).object())
	err := c.do(func() C.recsys_status {
		return C.recsys_export_model_bytes(c.engine, encoded, &c.output, &size, &c.failure)
	})
	if err != nil {
		return nil, err
	}
	return bytes.Clone(unsafe.Slice((*byte)(unsafe.Pointer(c.output)), size)), nil
}

// ImportModel stores an exported model and serves it, and puts the items and the settings that came with it.
func (e *Engine) ImportModel(path string, options *StoreOptions) (*TrainReport, error) {
	c := e.begin()
	defer c.end()
	cpath, encoded := c.string("path", path), c.object("options", orDefault(options).object())
	return doReport[TrainReport](c, func() C.recsys_status {
		return C.recsys_import_model(c.engine, encoded, cpath, &c.output, &c.failure)
	})
}

// ImportModelBytes is [Engine.ImportModel] from memory.
func (e *Engine) ImportModelBytes(model []byte, options *StoreOptions) (*TrainReport, error) {
	c := e.begin()
	defer c.end()
	start, encoded := unsafe.Pointer(unsafe.SliceData(model)), c.object("options", orDefault(options).object())
	return doReport[TrainReport](c, func() C.recsys_status {
		return C.recsys_import_model_bytes(c.engine, encoded, start, length(model), &c.output, &c.failure)
	})
}
