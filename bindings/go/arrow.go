package recsys

/*
#include "abi.h"

// Apache Arrow's C stream interface fixes this layout.
struct ArrowArrayStream {
  void *get_schema, *get_next, *get_last_error;
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};

static void release_stream(struct ArrowArrayStream* stream) {
  if (stream && stream->release) stream->release(stream);
}
*/
import "C"

import (
	"context"
	"unsafe"
)

// TableOptions are those of [Engine.ImportArrow].
type TableOptions struct {
	What     string            // "events", the default, "items" or "users"
	Columns  map[string]string // the column for a field, or "" for none; other fields go by their usual names
	ExactIDs bool              // take strings such as "17850.0" and "nan" as ids, not as signs of damage
	Type     string            // of the events that have none
	Key      string            // as in ImportOptions
	Progress func(Progress)    // may be nil
	Extra    Object            // further keys, which override the above
}

func (o *TableOptions) object() Object {
	columns := Object{}
	for field, column := range o.Columns {
		columns[field] = column
		if column == "" {
			columns[field] = nil
		}
	}
	return given(
		Object{"what": o.What, "columns": columns, "exact_ids": o.ExactIDs, "type": o.Type, "key": o.Key}, o.Extra)
}

// ImportArrow loads a table, all or nothing, unless ctx ends first. The report's Raw says how the columns were read.
//
// stream points to a struct ArrowArrayStream of Apache Arrow's C stream interface, such as the package arrow/cdata
// fills. The call takes the stream over, and releases it also when it fails.
func (e *Engine) ImportArrow(ctx context.Context, stream unsafe.Pointer, options *TableOptions) (*ImportReport, error) {
	c := e.begin()
	defer c.end()
	table, handedOver := (*C.struct_ArrowArrayStream)(stream), false
	defer func() {
		if !handedOver {
			C.release_stream(table)
		}
	}()
	options = orDefault(options)
	encoded := c.object("options", options.object())
	return doLong[ImportReport](ctx, c, options.Progress,
		func(progress C.recsys_progress_callback, userData unsafe.Pointer) C.recsys_status {
			handedOver = true
			return C.recsys_import_arrow(c.engine, table, encoded, progress, userData, &c.output, &c.failure)
		})
}
