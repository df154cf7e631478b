package recsys_test

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"testing"
	"time"

	"recsys.invalid/recsys"
)

// must panics, which fails the test at the caller's line, since a call of two results can have no other arguments.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func collect[T any](rows iter.Seq2[T, error]) (all []T, err error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func is(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Errorf("got the error %v, want %v", err, target)
		}
	}
}

func refused(t *testing.T, err error, status recsys.Status, key string, row int64) {
	t.Helper()
	var e *recsys.Error
	if !errors.As(err, &e) || !errors.Is(err, status) || e.Key != key || e.Row != row || e.Message == "" {
		t.Errorf("got %#v, want %v at the key %q and the row %d", err, status, key, row)
	}
}

func ids(answer recsys.Answer) []string {
	var all []string
	for _, item := range answer.Items {
		all = append(all, item.Item)
	}
	return all
}

func empty(t *testing.T) *recsys.Engine {
	engine := must(recsys.OpenMemory(&recsys.Options{Threads: 2}))
	t.Cleanup(func() { engine.Close() })
	return engine
}

// shopEvents has 40 users and 20 items. Even users see four even items, and odd users four odd ones.
func shopEvents() []recsys.Event {
	var events []recsys.Event
	for visit := range 4 {
		for user := range 40 {
			events = append(events, recsys.Event{
				User: fmt.Sprint("u", user),
				Item: fmt.Sprint("i", (user+2*visit*(1+user/20*2))%20),
				Time: time.Unix(1700000000+int64(len(events)), 0),
			})
		}
	}
	return events
}

func shop(t *testing.T) *recsys.Engine {
	engine := empty(t)
	must(engine.AddEvents(shopEvents()...))
	return engine
}

func als(progress func(recsys.Progress)) *recsys.TrainOptions {
	return &recsys.TrainOptions{Model: "als", Options: recsys.Object{"factors": 2}, Progress: progress}
}
