package recsys_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"recsys.invalid/recsys"
)

func TestRequestFields(t *testing.T) {
	engine := shop(t)
	must(engine.Train(t.Context(), als(nil)))
	ask := func(request recsys.Request) []string { return ids(must(engine.Recommend(request))) }

	list := ask(recsys.Request{User: "u0"})
	equal(t, slices.Sorted(slices.Values(list[:6])), []string{"i10", "i12", "i14", "i16", "i18", "i8"})
	equal(t, len(ask(recsys.Request{User: "u0", Count: 0})), 10)
	equal(t, ask(recsys.Request{User: "u0", Offset: 2, Count: 3}), list[2:5])
	equal(t, ask(recsys.Request{User: "u0", Exclude: list[:2], Count: 8}), list[2:])
	equal(t, ask(recsys.Request{User: "u0", Candidates: []string{list[7], list[1]}}), []string{list[1], list[7]})
	equal(t, ask(recsys.Request{User: "u0", Candidates: []string{}}), nil)
	refused(t, errorOf(engine.Recommend(recsys.Request{Count: -1})), recsys.ErrInvalidArgument, "count", -1)
	refused(t, errorOf(engine.Recommend(recsys.Request{Offset: -1})), recsys.ErrInvalidArgument, "offset", -1)
	equal(t, must(engine.RecommendBatch(nil)), []recsys.Answer{})
}

func TestRulesAndExplanations(t *testing.T) {
	engine := shop(t)
	check(engine.PutItems(recsys.Row{ID: "i2", Attributes: recsys.Object{"brand": `"}`}}))
	filter := recsys.Object{"brand": `"}`}
	rules := must(recsys.Encode(recsys.Object{
		"filter": filter, "explain": true, "boost": []any{recsys.Object{"filter": filter, "weight": 2, "name": "sale"}},
	}))
	answer := must(engine.Recommend(recsys.Request{History: []string{"i0"}, Rules: rules}))
	equal(t, ids(answer), []string{"i2"})
	why := answer.Items[0].Explanation
	equal(t, []any{why.Because[0].Item, why.Boosts[0].Name, why.Boosts[0].Weight}, []any{"i0", "sale", 2.0})
	holds(t, why.Raw, []any{recsys.Object{"name": "sale", "weight": 2}}, "boosts")

	report := must(engine.CheckRules(rules))
	equal(t, []any{report.Items, report.Passing, report.Boosted}, []any{int64(20), int64(1), []int64{1}})
	equal(t, must(engine.CheckRules(`{"filter": {"colour": 1}}`)).Warnings[0].Place, "filter.colour")
}

// Answers must not point into the pooled results, which other goroutines reuse and the collector frees.
func TestAnswersAreTheCallersOwn(t *testing.T) {
	engine := shop(t)
	requests := make([]recsys.Request, 40)
	for i := range requests {
		requests[i] = recsys.Request{User: fmt.Sprint("u", i), Count: 1 + i%17}
	}
	batch := must(engine.RecommendBatch(requests))
	printed := fmt.Sprint(batch)

	var workers sync.WaitGroup
	for i, request := range requests {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for range 10 {
				equal(t, must(engine.Recommend(request)), batch[i])
			}
		}()
	}
	runtime.GC()
	workers.Wait()
	engine.Close()
	runtime.GC()
	runtime.GC()
	equal(t, fmt.Sprint(batch), printed)
}

func TestAQueryAllocatesTwice(t *testing.T) {
	engine := shop(t)
	request := recsys.Request{User: "u1", Exclude: []string{"i9"}, Rules: `{"seen": "allow"}`}
	// The least of many, since under the race detector a pool drops a quarter of what it is given.
	least := 100.0
	for range 50 {
		least = min(least, testing.AllocsPerRun(1, func() { must(engine.Recommend(request)) }))
	}
	equal(t, least, 2)
}
