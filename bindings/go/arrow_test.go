package recsys_test

import (
	"context"
	"testing"

	"recsys.invalid/recsys"
	"recsys.invalid/recsys/internal/arrowtest"
)

func TestImportArrow(t *testing.T) {
	engine, stream := empty(t), arrowtest.New('u')
	options := &recsys.TableOptions{
		What: "events", Columns: map[string]string{"item": "ware", "value": ""}, ExactIDs: true, Type: "like", Key: "k",
	}
	equal(t, must(engine.ImportArrow(t.Context(), stream.Pointer(), options)).Added, 3)
	equal(t, stream.Released(), true)
	history := must(collect(engine.History("bob")))
	equal(t, history, []recsys.Event{{User: "bob", Item: "tent", Type: "like", Untimed: true}})

	equal(t, must(engine.ImportArrow(t.Context(), arrowtest.New('u').Pointer(), options)).Repeated, true)
	is(t, errorOf(engine.ImportArrow(t.Context(), stream.Pointer(), options)), recsys.ErrInvalidArgument)
	is(t, errorOf(engine.ImportArrow(t.Context(), nil, options)), recsys.ErrInvalidArgument)
}

func TestAFailedImportReleasesItsStream(t *testing.T) {
	engine := empty(t)
	fails := func(ctx context.Context, format byte, options recsys.TableOptions, want error) {
		t.Helper()
		stream := arrowtest.New(format)
		options.Columns = map[string]string{"item": "ware"}
		is(t, errorOf(engine.ImportArrow(ctx, stream.Pointer(), &options)), want)
		equal(t, stream.Released(), true)
	}
	ctx, cancel := context.WithCancel(t.Context())
	fails(ctx, '?', recsys.TableOptions{}, recsys.ErrInvalidData)
	fails(ctx, 'u', recsys.TableOptions{Key: "\xff"}, recsys.ErrInvalidArgument)
	fails(ctx, 'u', recsys.TableOptions{Progress: func(recsys.Progress) { cancel() }}, context.Canceled)
	fails(ctx, 'u', recsys.TableOptions{}, context.Canceled)
	equal(t, must(engine.Describe()).Events, 0)
	engine.Close()
	fails(t.Context(), 'u', recsys.TableOptions{}, recsys.ErrClosed)
}
