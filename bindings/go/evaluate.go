package recsys

// #include "abi.h"
import "C"

import (
	"context"
	"encoding/json"
	"time"
	"unsafe"
)

// EvaluateOptions are those of [Engine.Evaluate]. recsys_evaluate has more, which go in Extra.
type EvaluateOptions struct {
	// Test holds the events to test on, and is usually in memory. By default, some of the engine's own are held out.
	Test *Engine
	// Models are names, or Objects with "model" and "options", or with "slot". The default is every slot.
	Models   []any
	Budget   time.Duration  // for each model that has none of its own
	Seed     uint64         // of the split, the samples and the models
	Split    string         // what is held out: "time", "last", "random" or "new_users"
	Share    float64        // how much is held out; default 0.1
	Task     string         // "list", "next" or "rating"
	At       []int          // the lengths of the lists; default 10
	Rules    JSON           // of every query
	Progress func(Progress) // may be nil
	Extra    Object         // further keys, which override the above
}

func (o *EvaluateOptions) object() Object {
	fields := Object{
		"models": o.Models,
		"budget": o.Budget.Seconds(),
		"seed":   o.Seed,
		"split":  o.Split,
		"share":  o.Share,
		"task":   o.Task,
		"at":     o.At,
	}
	if o.Rules != "" {
		fields["rules"] = json.RawMessage(o.Rules)
	}
	return given(fields, o.Extra)
}

// An Evaluation compares models. Its Raw also says exactly what was measured.
type Evaluation struct {
	Models []EvaluatedModel `json:"models"` // a baseline first
	Notes  []string         `json:"notes"`
	Report
}

// An EvaluatedModel is how one model did.
type EvaluatedModel struct {
	Name         string            `json:"name"`
	Error        string            `json:"error"` // why it could not be trained, in which case it has no figures
	Recipe       Object            `json:"recipe"`
	TrainSeconds float64           `json:"train_seconds"`
	Coverage     float64           `json:"coverage"` // the share of the catalogue that is in some list
	Metrics      map[string]Metric `json:"metrics"`  // by names such as "ndcg@10" and "rmse"
}

// A Metric is a measured mean.
type Metric struct {
	Value      float64 `json:"value"`
	Margin     float64 `json:"margin"`     // half of a 95% confidence interval
	Difference *Metric `json:"difference"` // from the baseline, which itself has none
}

// Evaluate compares models on events that they have not seen, until ctx ends. It stores nothing and changes no slot.
func (e *Engine) Evaluate(ctx context.Context, options *EvaluateOptions) (*Evaluation, error) {
	c := e.begin()
	defer c.end()
	options = orDefault(options)
	var test *C.recsys_engine
	if options.Test != nil {
		if held := options.Test.hold(); held != nil {
			defer held.release()
			test = held.engine
		} else {
			c.fail("test", "is closed", ErrClosed)
		}
	}
	encoded := c.object("options", options.object())
	return doLong[Evaluation](ctx, c, options.Progress,
		func(progress C.recsys_progress_callback, userData unsafe.Pointer) C.recsys_status {
			return C.recsys_evaluate(c.engine, test, encoded, progress, userData, &c.output, &c.failure)
		})
}
