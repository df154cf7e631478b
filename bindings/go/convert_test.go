package recsys_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"recsys.invalid/recsys"
)

func TestEventsComeBackAsGiven(t *testing.T) {
	engine := empty(t)
	check(engine.Configure(recsys.Object{"rating_scale": []int{0, 5}}))
	events := []recsys.Event{
		{User: "ann", Item: "a", Type: "play", Time: time.Unix(0, 0), HasValue: true},
		{User: "ann", Item: "b", Type: "rate", Time: time.Unix(-1, 250e6), HasRating: true},
		{Session: "s", Item: "c", Type: "view", Untimed: true},
		{
			User: "çağla", Session: "t", Item: "茶", Type: "review", Text: "<b>\uFFFD",
			Time:    time.Unix(1700000000, 500e6),
			Context: recsys.Object{"device": "\uFFFD", "build": json.Number("9007199254740993")},
			Value:   2, HasValue: true, Rating: 4.5, HasRating: true,
		},
	}
	must(engine.AddEvents(events...))
	equal(t, must(collect(engine.Events())), events)
	equal(t, must(collect(engine.History("ann"))), []recsys.Event{events[1], events[0]})
	is(t, errorOf(collect(engine.History(""))), recsys.ErrInvalidArgument)
}

// The batches outgrow the arena's chunks at every alignment, and the scan takes several pages.
func TestBatchesOfAnySize(t *testing.T) {
	engine, random := empty(t), rand.New(rand.NewPCG(1, 2))
	var all []recsys.Event
	for _, size := range []int{0, 1, 50, 3, 600, 7} {
		batch := make([]recsys.Event, size)
		for i := range batch {
			batch[i] = recsys.Event{
				User: strings.Repeat("u", 1+random.IntN(300)), Item: fmt.Sprint(random.Int()),
				Type: "view", Untimed: true,
			}
		}
		must(engine.AddEvents(batch...))
		all = append(all, batch...)
	}
	equal(t, must(collect(engine.Events())), all)
}

func TestBadTextIsRefused(t *testing.T) {
	engine := shop(t)
	good := recsys.Event{User: "u1", Item: "i1"}
	for _, bad := range []string{"u1\x00x", "u1\xff"} {
		for key, event := range map[string]recsys.Event{
			"user": {User: bad, Item: "i1"}, "session": {Session: bad, Item: "i1"}, "item": {User: "u1", Item: bad},
			"text": {User: "u1", Item: "i1", Text: bad},
		} {
			refused(t, errorOf(engine.AddEvents(good, event)), recsys.ErrInvalidData, key, 1)
		}
		for key, request := range map[string]recsys.Request{
			"user": {User: bad}, "history": {History: []string{"i1", bad}}, "exclude": {Exclude: []string{bad}},
		} {
			refused(t, errorOf(engine.RecommendBatch([]recsys.Request{{}, request})), recsys.ErrInvalidArgument, key, 1)
			is(t, errorOf(engine.Recommend(request)), recsys.ErrInvalidArgument)
		}
		refused(t, engine.PutItems(recsys.Row{ID: "new"}, recsys.Row{ID: bad}), recsys.ErrInvalidData, "id", 1)
		refused(t, errorOf(engine.ForgetUsers("u2", bad)), recsys.ErrInvalidArgument, "users", 1)
		refused(t, errorOf(engine.MergeUsers([]string{"u2"}, bad)), recsys.ErrInvalidArgument, "into", -1)
		is(t, errorOf(collect(engine.History(bad))), recsys.ErrInvalidArgument)
		is(t, errorOf(engine.Train(t.Context(), &recsys.TrainOptions{Slot: bad})), recsys.ErrInvalidArgument)
	}
	refused(t, errorOf(recsys.Open(filepath.Join(t.TempDir(), "a\x00b"), nil)), recsys.ErrInvalidArgument, "path", -1)
	if _, err := recsys.Open("", nil); err == nil {
		t.Error("an empty path opened an engine")
	}
	description := must(engine.Describe())
	equal(t, []int64{description.Events, description.Users, description.Items}, []int64{160, 40, 20})
}

func TestWhatJSONCannotHoldIsRefused(t *testing.T) {
	engine := empty(t)
	type label struct{ Text *string }
	bad := "\xff"
	for _, value := range []any{
		math.NaN(), func() {}, bad, []string{"a", bad}, recsys.Object{bad: 1}, label{&bad}, [1]any{&label{&bad}},
	} {
		row := recsys.Row{ID: "tent", Attributes: recsys.Object{"a": value}}
		refused(t, engine.PutItems(row), recsys.ErrInvalidData, "attributes", 0)
		is(t, errorOf(recsys.Encode(value)), recsys.ErrInvalidArgument)
	}
	var unsupported *json.UnsupportedTypeError
	equal(t, errors.As(engine.Configure(recsys.Object{"threads": func() {}}), &unsupported), true)
	refused(t, engine.Configure(recsys.Object{"threads": "two"}), recsys.ErrInvalidArgument, "threads", -1)
}

func TestErrorsRead(t *testing.T) {
	err := errorOf(empty(t).AddEvents(recsys.Event{User: "\x00"}))
	equal(t, err.Error(), "recsys: row 0: user holds a NUL character")
	equal(t, errors.Is(err, recsys.ErrInvalidArgument) || errors.Is(err, recsys.ErrClosed), false)
	equal(t, recsys.ErrBusy.Error(), "recsys: busy")
	equal(t, recsys.Status(99).Error(), "recsys: status 99")
}

func TestRows(t *testing.T) {
	engine := empty(t)
	check(engine.PutItems(recsys.Row{ID: "tent", Attributes: recsys.Object{"price": 80, "tags": []string{"a"}, "x": 1}}))
	check(engine.PutItems(recsys.Row{ID: "tent", Attributes: recsys.Object{"x": nil}}))
	tent := recsys.Row{ID: "tent", Attributes: recsys.Object{"price": json.Number("80"), "tags": []any{"a"}}}
	equal(t, must(collect(engine.Items())), []recsys.Row{tent})
	row, found, err := engine.Item("tent")
	equal(t, []any{row, found, err}, []any{tent, true, nil})
	row, found, err = engine.User("tent")
	equal(t, []any{row, found, err}, []any{recsys.Row{}, false, nil})

	check(engine.PutUsers(recsys.Row{ID: "ann"}))
	must(engine.AddEvents(recsys.Event{User: "anna", Session: "s", Item: "tent"}, recsys.Event{User: "anna", Item: "a"}))
	merged := must(engine.MergeUsers([]string{"anna"}, "ann"))
	equal(t, []int64{merged.Users, merged.Events}, []int64{1, 2})
	equal(t, must(collect(engine.Users()))[0].Merged, []string{"anna"})
	forgotten := must(engine.ForgetUsers("ann"))
	equal(t, *forgotten, recsys.ForgetReport{Users: 1, Sessions: 1, Events: 2, Done: true, Report: forgotten.Report})
	equal(t, must(engine.RemoveItems("tent", "rope")).Items, 1)
}
