package recsys_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"recsys.invalid/recsys"
)

// isOpen goes by the WAL, which the last engine to close a file removes.
func isOpen(path string) bool {
	_, err := os.Stat(path + "-wal")
	return err == nil
}

func shopFile(t *testing.T) (*recsys.Engine, string) {
	path := filepath.Join(t.TempDir(), "shop.db")
	engine := must(recsys.Open(path, &recsys.Options{Threads: 2, Durability: "process"}))
	must(engine.AddEvents(shopEvents()...))
	equal(t, isOpen(path), true)
	return engine, path
}

func describeFile(path string) *recsys.Description {
	engine := must(recsys.Open(path, &recsys.Options{MustExist: true}))
	defer engine.Close()
	return must(engine.Describe())
}

func TestUseAfterClose(t *testing.T) {
	closed := shop(t)
	check(closed.Close())
	for _, e := range []*recsys.Engine{closed, {}, nil} {
		check(e.Close())
		for _, err := range []error{
			e.Configure(nil), e.Refresh(), e.Backup("x"), e.PutItems(), e.PutUsers(), e.DropModel(""),
			e.ExportModel("x", nil), e.PutPopularity(nil, 0),
			errorOf(e.Describe()), errorOf(e.AddEvents()), errorOf(e.BeginImport(nil)), errorOf(e.RemoveItems()),
			errorOf(e.MergeUsers(nil, "x")), errorOf(e.ForgetUsers()), errorOf(collect(e.Events())),
			errorOf(e.Train(t.Context(), nil)), errorOf(e.Rollback("")), errorOf(e.Evaluate(t.Context(), nil)),
			errorOf(e.ExportModelBytes(nil)), errorOf(e.ImportModel("x", nil)), errorOf(e.ImportModelBytes(nil, nil)),
			errorOf(e.Recommend(recsys.Request{})), errorOf(e.RecommendBatch(nil)), errorOf(e.CheckRules("")),
			errorOf(e.Predict(recsys.Request{})), errorOf(e.PredictBatch(nil)),
			errorOf(e.StoreALS(recsys.ALSPlan{}, nil, nil, nil)), errorOf(e.ImportArrow(t.Context(), nil, nil)),
		} {
			is(t, err, recsys.ErrClosed, recsys.ErrInvalidArgument)
		}
	}
	is(t, errorOf(shop(t).Evaluate(t.Context(), &recsys.EvaluateOptions{Test: closed})), recsys.ErrClosed)
}

func TestCloseAmidCallsLosesNoWrite(t *testing.T) {
	for range 5 {
		engine, path := shopFile(t)
		var added atomic.Int64
		var workers sync.WaitGroup
		for worker := range 8 {
			workers.Add(1)
			go func() {
				defer workers.Done()
				for round := 0; ; round++ {
					_, err := engine.Recommend(recsys.Request{User: "u1"})
					if err == nil {
						_, err = engine.AddEvents(recsys.Event{User: fmt.Sprint("w", worker), Item: "i1"})
					}
					if err != nil {
						is(t, err, recsys.ErrClosed)
						return
					}
					if added.Add(1); round == 10 {
						engine.Close()
					}
				}
			}()
		}
		workers.Wait()
		equal(t, isOpen(path), false)
		equal(t, describeFile(path).Events, 160+added.Load())
	}
}

func TestCloseDuringProgress(t *testing.T) {
	for name, closeIt := range map[string]func(*recsys.Engine){
		"from the callback": func(engine *recsys.Engine) { engine.Close() },
		"from another goroutine": func(engine *recsys.Engine) {
			done := make(chan error)
			go func() { done <- engine.Close() }()
			<-done
		},
	} {
		t.Run(name, func(t *testing.T) {
			engine, path := shopFile(t)
			must(engine.Train(t.Context(), als(func(recsys.Progress) {
				closeIt(engine)
				is(t, errorOf(engine.Recommend(recsys.Request{})), recsys.ErrClosed)
				equal(t, isOpen(path), true)
			})))
			equal(t, isOpen(path), false)
			equal(t, describeFile(path).Slots["default"].Model, "als")
		})
	}
}

func TestImportAndScanOutliveTheEngine(t *testing.T) {
	engine, path := shopFile(t)
	load := must(engine.BeginImport(nil))
	scanned := 0
	for _, err := range engine.Events() {
		check(err)
		engine.Close()
		scanned++
	}
	equal(t, scanned, 160)
	check(load.Append(recsys.Event{User: "ann", Item: "tent"}))
	equal(t, must(load.Commit()).Added, 1)
	equal(t, isOpen(path), false)

	load.Abort()
	is(t, load.Append(), recsys.ErrClosed)
	is(t, errorOf(load.Commit()), recsys.ErrClosed)
	equal(t, describeFile(path).Events, 161)
}

func TestWhatIsDroppedIsClosed(t *testing.T) {
	engine, path := shopFile(t)
	check(must(engine.BeginImport(nil)).Append(recsys.Event{User: "ann", Item: "tent"}))
	for isOpen(path) {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	equal(t, describeFile(path).Events, 160)
}

func TestContextCancels(t *testing.T) {
	engine, cause := shop(t), errors.New("shutting down")
	for name, call := range map[string]func(context.Context, func(recsys.Progress)) error{
		"train": func(ctx context.Context, progress func(recsys.Progress)) error {
			return errorOf(engine.Train(ctx, als(progress)))
		},
		"evaluate": func(ctx context.Context, progress func(recsys.Progress)) error {
			return errorOf(engine.Evaluate(ctx, &recsys.EvaluateOptions{Models: []any{"als"}, Progress: progress}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			steps := 0
			progress := func(recsys.Progress) { steps++; cancel(cause) }
			is(t, call(ctx, progress), recsys.ErrCancelled, context.Canceled, cause)
			is(t, call(ctx, progress), recsys.ErrCancelled, context.Canceled, cause)
			equal(t, steps, 1)

			is(t, call(&lateContext{Context: ctx}, nil), recsys.ErrCancelled, context.Canceled)
		})
	}
	equal(t, len(must(engine.Describe()).Slots), 0)
}

// A lateContext hides its end the first time, so that a call gets as far as the library.
type lateContext struct {
	context.Context
	asked atomic.Bool
}

func (c *lateContext) Err() error {
	if !c.asked.Swap(true) {
		return nil
	}
	return c.Context.Err()
}

func TestProgressMayUseTheEngine(t *testing.T) {
	engine := shop(t)
	var steps []recsys.Progress
	must(engine.Train(t.Context(), als(func(step recsys.Progress) {
		steps = append(steps, step)
		must(engine.AddEvents(recsys.Event{User: "ann", Item: "i0"}))
		equal(t, len(must(engine.Recommend(recsys.Request{})).Items), 10)
	})))
	last := steps[len(steps)-1]
	if last.Stage != "storing" || last.Fraction != 1 || last.Elapsed <= steps[0].Elapsed {
		t.Errorf("the steps are %v", steps)
	}
	equal(t, must(engine.Describe()).Events, int64(160+len(steps)))
}

func TestLeavingProgressCancels(t *testing.T) {
	for want, leave := range map[any]func(){"oops": func() { panic("oops") }, nil: runtime.Goexit} {
		engine, path := shopFile(t)
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			_, err := engine.Train(t.Context(), als(func(step recsys.Progress) {
				if step.Stage == "storing" {
					leave()
				}
			}))
			t.Errorf("Train returned %v", err)
		}()
		equal(t, <-recovered, want)
		equal(t, must(engine.Train(t.Context(), als(nil))).Version, 1)
		engine.Close()
		equal(t, isOpen(path), false)
	}
}
