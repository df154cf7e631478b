package recsys

/*
#include "abi.h"

extern int32_t recsys_go_progress(recsys_progress* progress, void* user_data);
*/
import "C"

import (
	"context"
	"errors"
	"runtime/cgo"
	"time"
	"unsafe"
)

// Progress says how far a long call has come.
//
// A function that takes it runs on the goroutine that made the call, while the work waits. It may use the engine, and
// even close it. If it panics, the work is cancelled and the panic goes on up the caller's stack.
type Progress struct {
	Stage    string        // what is being done, for a person
	Fraction float64       // of this stage, from 0 to 1
	Elapsed  time.Duration // since the call began
}

// A longFunction calls a function of the ABI that takes a progress callback and its user data.
type longFunction func(C.recsys_progress_callback, unsafe.Pointer) C.recsys_status

// A listener hears of progress, and says whether to go on.
type listener func(Progress) bool

//export recsys_go_progress
func recsys_go_progress(progress *C.recsys_progress, userData unsafe.Pointer) C.int32_t {
	listen := (*cgo.Handle)(userData).Value().(listener)
	elapsed := time.Duration(float64(progress.seconds) * float64(time.Second))
	if listen(Progress{C.GoString(progress.stage), float64(progress.fraction), elapsed}) {
		return 0
	}
	return 1
}

func (function longFunction) run(listen listener) C.recsys_status {
	handle := cgo.NewHandle(listen)
	defer handle.Delete()
	return function(C.recsys_progress_callback(C.recsys_go_progress), unsafe.Pointer(&handle))
}

// runAside is run with the library on a goroutine of its own and listen on this one. Were listen called from C, a panic
// or a Goexit in it would skip the library's frames, and leave their locks held.
func (function longFunction) runAside(listen listener) (status C.recsys_status) {
	steps, goOn := make(chan Progress), make(chan bool)
	go func() {
		defer close(steps)
		status = function.run(func(step Progress) bool {
			steps <- step
			return <-goOn
		})
	}()
	defer func() {
		close(goOn)
		for range steps { // Until the library has returned.
		}
	}()
	for step := range steps {
		goOn <- listen(step)
	}
	return
}

// doLong is doReport for a function that ctx cancels. observe may be nil.
func doLong[R any, P reportPointer[R]](
	ctx context.Context, c *call, observe func(Progress), function longFunction,
) (*R, error) {
	if c.err == nil && ctx.Err() != nil {
		c.err = newError(ErrCancelled, "", "cancelled before it began")
	}
	report, err := doReport[R, P](c, func() C.recsys_status {
		if observe == nil {
			return function.run(func(Progress) bool { return ctx.Err() == nil })
		}
		return function.runAside(func(step Progress) bool {
			observe(step)
			return ctx.Err() == nil
		})
	})
	if c.err != nil && c.err.Status == ErrCancelled {
		c.err.cause = errors.Join(ctx.Err(), context.Cause(ctx))
	}
	return report, err
}
