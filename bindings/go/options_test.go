package recsys_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"recsys.invalid/recsys"
)

// holds checks keys of a report, each given by its path, that the report's type has no field for.
func holds(t *testing.T, raw json.RawMessage, want any, path ...string) {
	t.Helper()
	var value any
	check(json.Unmarshal(raw, &value))
	for _, key := range path {
		value = value.(recsys.Object)[key]
	}
	equal(t, must(recsys.Encode(value)), must(recsys.Encode(want)))
}

func TestOpenOptions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	is(t, errorOf(recsys.Open(path, &recsys.Options{MustExist: true})), recsys.ErrNotFound)
	refused(t, errorOf(recsys.OpenMemory(&recsys.Options{Extra: recsys.Object{"thread": 1}})),
		recsys.ErrInvalidArgument, "thread", -1)

	engine := must(recsys.Open(path, &recsys.Options{
		Threads: 1, MemoryLimit: 1 << 40, Durability: "process", BusyTimeout: 1500 * time.Millisecond,
		Retrain: &recsys.Retrain{Events: 7, Age: time.Hour, Threads: 2, Budget: time.Minute},
		Extra:   recsys.Object{"threads": 2},
	}))
	defer engine.Close()
	equal(t, must(engine.AddEvents(recsys.Event{User: "ann", Item: "tent", Source: "queue", Sequence: 1<<63 - 1})), 0)
	description := must(engine.Describe())
	holds(t, description.Raw, recsys.Object{
		"threads": 2, "memory_limit": 1 << 40, "durability": "process", "busy_timeout": 1.5, "read_only": false,
		"create": true, "retrain": recsys.Object{"events": 7, "age": 3600, "threads": 2, "budget": 60},
	}, "options")
	equal(t, description.Version, recsys.Version())
	equal(t, description.Marks, map[string]uint64{"queue": 1<<63 - 1})
	equal(t, description.EventsByType, map[string]int64{"view": 1})

	reader := must(recsys.Open(path, &recsys.Options{ReadOnly: true}))
	defer reader.Close()
	is(t, reader.PutItems(recsys.Row{ID: "rope"}), recsys.ErrReadOnly)

	retrainer := must(recsys.OpenMemory(&recsys.Options{Retrain: &recsys.Retrain{}}))
	defer retrainer.Close()
	holds(t, must(retrainer.Describe()).Raw, 86400, "options", "retrain", "age")
}

func TestTrainAndShip(t *testing.T) {
	engine := shop(t)
	report := must(engine.Train(t.Context(), &recsys.TrainOptions{
		Model: "als", Options: recsys.Object{"factors": 2}, Seed: 1<<53 - 1, Slot: "b", Budget: time.Minute,
		Exportable: true,
	}))
	equal(t, []any{report.Model, report.Slot, report.Version, report.Events}, []any{"als", "b", uint64(1), int64(160)})
	holds(t, report.Raw, recsys.Object{
		"model": "als", "options": recsys.Object{"factors": 2}, "seed": 1<<53 - 1, "budget": 60, "exportable": true,
	}, "asked")
	equal(t, must(engine.Describe()).Slots["b"], report.ModelInfo)

	must(engine.Train(t.Context(), &recsys.TrainOptions{Extra: report.Recipe}))
	want := must(engine.Recommend(recsys.Request{History: []string{"i3"}})).Items
	inSlot := func(engine *recsys.Engine, slot string) []recsys.ScoredItem {
		rules := must(recsys.Encode(recsys.Object{"slot": slot}))
		return must(engine.Recommend(recsys.Request{History: []string{"i3"}, Rules: rules})).Items
	}
	equal(t, inSlot(engine, "b"), want)

	model := must(engine.ExportModelBytes(&recsys.ExportOptions{Slot: "b"}))
	personal := must(engine.ExportModelBytes(&recsys.ExportOptions{Personal: true}))
	equal(t, bytes.Contains(model, []byte("u39\x00")), false)
	equal(t, bytes.Contains(personal, []byte("u39\x00")), true)
	device := empty(t)
	holds(t, must(device.ImportModelBytes(model, &recsys.StoreOptions{Slot: "c"})).Raw, "b", "imported", "slot")
	equal(t, inSlot(device, "c"), want)
	is(t, errorOf(device.ImportModelBytes([]byte("not a model"), nil)), recsys.ErrForeignFile)
}

func TestImportKey(t *testing.T) {
	engine := empty(t)
	for _, repeated := range []bool{false, true} {
		load := must(engine.BeginImport(&recsys.ImportOptions{Key: "monday"}))
		refused(t, load.Append(recsys.Event{User: "\x00"}), recsys.ErrInvalidData, "user", 0)
		check(load.Append(shopEvents()...))
		equal(t, must(load.Commit()).Repeated, repeated)
	}
	equal(t, must(engine.Describe()).Events, 160)
}

func TestEvaluateOptions(t *testing.T) {
	report := must(shop(t).Evaluate(t.Context(), &recsys.EvaluateOptions{
		Models: []any{recsys.Object{"model": "item-knn", "name": "mine"}}, Budget: time.Minute, Seed: 3,
		Split: "random", Share: 0.25, Task: "list", At: []int{1, 7}, Rules: `{"seen": "allow"}`,
	}))
	holds(t, report.Raw, "random", "split", "name")
	holds(t, report.Raw, 40, "split", "test_events")
	holds(t, report.Raw, "allow", "rules", "seen")
	baseline, mine := report.Models[0], report.Models[1]
	equal(t, []any{baseline.Name, mine.Name, mine.Recipe["seed"]}, []any{"popular", "mine", json.Number("3")})
	recall := mine.Metrics["recall@7"]
	gap := recall.Value - baseline.Metrics["recall@7"].Value - recall.Difference.Value
	if recall.Value <= 0 || recall.Margin <= 0 || mine.Coverage <= 0 || gap*gap > 1e-12 {
		t.Errorf("the models are %+v", report.Models)
	}
}
