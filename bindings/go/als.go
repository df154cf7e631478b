package recsys

// #include "abi.h"
import "C"

import (
	"iter"
	"runtime"
	"unsafe"
)

// This file has the parts from which a host that spreads events over many engines trains "als". The section "Across
// machines" of recsys_c.h gives the procedure.

// Likes are the items that one visitor likes, and how sure each is.
type Likes struct {
	Items       []string  `json:"items"`
	Confidences []float32 `json:"confidences"`
}

// Likes iterates over each user, and each session that has no user, who likes anything.
func (e *Engine) Likes() iter.Seq2[Likes, error] {
	return scan(e, Object{"what": "likes"}, itself[Likes])
}

// Popularity iterates over the items, with the attributes "liked", "shown" and "trend", which add up over engines.
func (e *Engine) Popularity() iter.Seq2[Row, error] {
	return scan(e, Object{"what": "popularity"}, itself[Row])
}

// PutPopularity sets the popularity of items to totals over many engines, this one included. events is the sum of
// their [Description.CountedEvents].
func (e *Engine) PutPopularity(rows []Row, events uint64) error {
	c := e.begin()
	defer c.end()
	converted := c.rows(rows)
	return c.do(func() C.recsys_status {
		return C.recsys_put_popularity(
			c.engine, converted, length(rows), C.sizeof_recsys_attributes, C.uint64_t(events), &c.failure)
	})
}

// ALSOptions are totals over the likes of all engines, and the options of the training.
type ALSOptions struct {
	Visitors   int64
	Items      int64
	Likes      int64
	Confidence float64 // the sum of the likes'
	Options    Object  // as in TrainOptions
	Seed       uint64
	Extra      Object // further keys, which override the above
}

// An ALSPlan is a settled training. It is plain data, to be sent to every machine that takes part.
type ALSPlan struct {
	Factors int // the length of each vector
	Epochs  int
	Encoded JSON // what the library reads
}

// PlanALS fills in every option as [Engine.Train] would.
func PlanALS(options *ALSOptions) (ALSPlan, error) {
	c := begin()
	defer c.end()
	o := orDefault(options)
	encoded := c.object("options", given(Object{
		"visitors":   o.Visitors,
		"items":      o.Items,
		"likes":      o.Likes,
		"confidence": o.Confidence,
		"options":    o.Options,
		"seed":       o.Seed,
	}, o.Extra))
	type settled struct {
		Options struct{ Factors, Epochs int }
		Report
	}
	plan, err := doReport[settled](c, func() C.recsys_status {
		return C.recsys_als_plan(encoded, &c.output, &c.failure)
	})
	if err != nil {
		return ALSPlan{}, err
	}
	return ALSPlan{plan.Options.Factors, plan.Options.Epochs, JSON(plan.Raw)}, nil
}

// An ALSStep is what to do with a block.
type ALSStep uint64

// A training is ALSStart on each block of items, and then for each epoch ALSVisitors on each block of visitors, whose
// vectors begin as zeros, and ALSItems on each block of items.
const (
	ALSStart    ALSStep = C.RECSYS_ALS_START
	ALSVisitors ALSStep = C.RECSYS_ALS_VISITORS
	ALSItems    ALSStep = C.RECSYS_ALS_ITEMS
)

// An ALSBlock is some rows of one side: visitors or items. The library checks the lengths against each other.
type ALSBlock struct {
	Number      uint64    // tells the blocks apart, so that ALSStart draws other vectors for each
	Starts      []uint32  // row r has the likes from Starts[r] up to Starts[r+1]
	Columns     []uint32  // for each like, which vector of Fixed it is with
	Confidences []float32 // for each like
	Fixed       []float32 // the vectors of the other side
	Vectors     []float32 // in: each row's of the last epoch; out: better ones
	Gram        []float32 // Factors squared; in: the sum of those of the other side's blocks; out: this block's
}

// Solve takes one step on one block, in place. It writes to Vectors and Gram alone.
func (p ALSPlan) Solve(step ALSStep, block ALSBlock) error {
	c := begin()
	defer c.end()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	plan := c.string("plan", string(p.Encoded))
	b := C.recsys_als_block{size: C.sizeof_recsys_als_block, step: C.uint64_t(step), number: C.uint64_t(block.Number)}
	b.starts, b.starts_count = pin[C.uint32_t](&pinner, block.Starts)
	b.columns, b.columns_count = pin[C.uint32_t](&pinner, block.Columns)
	b.confidences, b.confidences_count = pin[C.float](&pinner, block.Confidences)
	b.fixed, b.fixed_count = pin[C.float](&pinner, block.Fixed)
	b.vectors, b.vectors_count = pin[C.float](&pinner, block.Vectors)
	b.gram, b.gram_count = pin[C.float](&pinner, block.Gram)
	return c.do(func() C.recsys_status { return C.recsys_als_solve(plan, &b, &c.failure) })
}

// pin lends the library a slice, as an array of the C type To.
func pin[To, From any](pinner *runtime.Pinner, slice []From) (*To, C.uint64_t) {
	if len(slice) == 0 {
		return nil, 0
	}
	pinner.Pin(&slice[0])
	return (*To)(unsafe.Pointer(&slice[0])), length(slice)
}

// StoreALS stores the model that a plan led to, and serves it. vectors has a vector for each item, in their order.
func (e *Engine) StoreALS(plan ALSPlan, items []string, vectors []float32, options *StoreOptions) (*TrainReport, error) {
	c := e.begin()
	defer c.end()
	encoded, cplan := c.object("options", orDefault(options).object()), c.string("plan", string(plan.Encoded))
	ids, floats := c.idRows("items", items), (*C.float)(unsafe.SliceData(vectors))
	return doReport[TrainReport](c, func() C.recsys_status {
		return C.recsys_als_store(
			c.engine, encoded, cplan, ids, length(items), floats, length(vectors), &c.output, &c.failure)
	})
}
