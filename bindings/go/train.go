package recsys

// #include "abi.h"
import "C"

import (
	"context"
	"time"
	"unsafe"
)

// TrainOptions are those of [Engine.Train].
type TrainOptions struct {
	Model      string         // default "auto", which tries those that suit the data and combines the best
	Options    Object         // the model's own, such as "factors"
	Seed       uint64         // the same data, options, seed, threads and CPU give the same model
	Slot       string         // default "default"; training another moves no traffic
	Budget     time.Duration  // after which training keeps what it has; default a minute for "auto", else none
	Exportable bool           // make sure that ExportModel will take the model
	Progress   func(Progress) // may be nil
	Extra      Object         // further keys, which override the above, such as those of a report's Recipe
}

func (o *TrainOptions) object() Object {
	return given(Object{
		"model":      o.Model,
		"options":    o.Options,
		"seed":       o.Seed,
		"slot":       o.Slot,
		"budget":     o.Budget.Seconds(),
		"exportable": o.Exportable,
	}, o.Extra)
}

// ModelInfo describes a stored model.
type ModelInfo struct {
	Model   string   `json:"model"`
	Slot    string   `json:"slot"`
	Version uint64   `json:"version"`
	Events  int64    `json:"events"`  // that it learned from
	Seconds float64  `json:"seconds"` // that its training took
	Notes   []string `json:"notes"`
	Recipe  Object   `json:"recipe"` // as TrainOptions.Extra, yields the same model again
	Error   string   `json:"error"`  // in a Description, why it could not be loaded
}

// A TrainReport describes the model that a slot now serves.
type TrainReport struct {
	ModelInfo
	Report
}

// Train trains a model on the events as they are now, stores it, and serves it. Until then, and if training fails or
// ctx ends, the slot's old model serves. To bound the time and still get a model, set a Budget rather than a deadline.
func (e *Engine) Train(ctx context.Context, options *TrainOptions) (*TrainReport, error) {
	c := e.begin()
	defer c.end()
	options = orDefault(options)
	encoded := c.object("options", options.object())
	return doLong[TrainReport](ctx, c, options.Progress,
		func(progress C.recsys_progress_callback, userData unsafe.Pointer) C.recsys_status {
			return C.recsys_train(c.engine, encoded, progress, userData, &c.output, &c.failure)
		})
}

// Rollback serves the model that the slot held before, and discards the present one. An empty slot is "default".
func (e *Engine) Rollback(slot string) (*TrainReport, error) {
	c := e.begin()
	defer c.end()
	name := c.optional("slot", slot)
	return doReport[TrainReport](c, func() C.recsys_status {
		return C.recsys_rollback(c.engine, name, &c.output, &c.failure)
	})
}

// DropModel discards the slot's models, as if it were never trained. An empty slot is "default".
func (e *Engine) DropModel(slot string) error {
	c := e.begin()
	defer c.end()
	name := c.optional("slot", slot)
	return c.do(func() C.recsys_status { return C.recsys_drop_model(c.engine, name, &c.failure) })
}
