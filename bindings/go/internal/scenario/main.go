// Scenario runs the steps of tests/scenario/scenario.json through the package, and prints a line for each.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"time"

	"recsys.invalid/recsys"
)

type step struct {
	Call, Engine, Test, Path, Slot, Into string
	Options, Changes                     recsys.Object
	Events                               []event
	Batches                              [][]event
	Rows                                 []recsys.Row
	Items, Users                         []string
	Abort, Cancel                        bool
	Rules                                json.RawMessage
	Request                              request
	Requests                             []request
}

// An event and a request take their plain fields from the package's own types.
type event struct {
	recsys.Event
	Time, Value, Rating *float64
}

type request struct {
	recsys.Request
	SimilarTo []string `json:"similar_to"`
	Time      *float64
	Rules     json.RawMessage
}

func moment(seconds *float64) time.Time {
	if seconds == nil {
		return time.Time{}
	}
	return time.Unix(int64(*seconds), int64((*seconds-float64(int64(*seconds)))*1e9))
}

func (e event) convert() recsys.Event {
	converted := e.Event
	converted.Time = moment(e.Time)
	if e.Value != nil {
		converted.Value, converted.HasValue = *e.Value, true
	}
	if e.Rating != nil {
		converted.Rating, converted.HasRating = *e.Rating, true
	}
	return converted
}

func (r request) convert() recsys.Request {
	converted := r.Request
	converted.SimilarTo, converted.Time, converted.Rules = r.SimilarTo, moment(r.Time), recsys.JSON(r.Rules)
	return converted
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

// whole prints a report as the library gave it, rather than the fields that its type has.
func whole[R any](report *R, err error) (any, error) {
	if report == nil {
		return nil, err
	}
	return reflect.ValueOf(*report).FieldByName("Raw").Interface(), err
}

type runner struct {
	engines map[string]*recsys.Engine
	model   []byte
}

func (r *runner) run(s step) (result any, err error) {
	name := cmp.Or(s.Engine, "main")
	engine := r.engines[name]
	switch s.Call {
	case "version":
		return recsys.Version(), nil
	case "open":
		if options := (&recsys.Options{Extra: s.Options}); s.Path == "" {
			r.engines[name], err = recsys.OpenMemory(options)
		} else {
			r.engines[name], err = recsys.Open(s.Path, options)
		}
		return nil, err
	case "close":
		return nil, engine.Close()
	case "configure":
		return nil, engine.Configure(s.Changes)
	case "refresh":
		return nil, engine.Refresh()
	case "describe":
		return whole(engine.Describe())
	case "add_events":
		return engine.AddEvents(each(s.Events, event.convert)...)
	case "import":
		return whole(load(engine, s))
	case "put_items":
		return nil, engine.PutItems(s.Rows...)
	case "put_users":
		return nil, engine.PutUsers(s.Rows...)
	case "remove_items":
		return whole(engine.RemoveItems(s.Items...))
	case "merge_users":
		return whole(engine.MergeUsers(s.Users, s.Into))
	case "forget_users":
		return whole(engine.ForgetUsers(s.Users...))
	case "scan":
		rows := []json.RawMessage{}
		for row, err := range engine.Scan(s.Options) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		return rows, nil
	case "backup":
		return nil, engine.Backup(s.Path)
	case "train":
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		options := &recsys.TrainOptions{Extra: s.Options}
		if s.Cancel {
			options.Progress = func(recsys.Progress) { cancel() }
		}
		return whole(engine.Train(ctx, options))
	case "rollback":
		return whole(engine.Rollback(s.Slot))
	case "drop_model":
		return nil, engine.DropModel(s.Slot)
	case "export_model":
		if s.Path != "" {
			return nil, engine.ExportModel(s.Path, &recsys.ExportOptions{Extra: s.Options})
		}
		model, err := engine.ExportModelBytes(&recsys.ExportOptions{Extra: s.Options})
		if err == nil {
			r.model = model
		}
		return nil, err
	case "import_model":
		if s.Path != "" {
			return whole(engine.ImportModel(s.Path, &recsys.StoreOptions{Extra: s.Options}))
		}
		return whole(engine.ImportModelBytes(r.model, &recsys.StoreOptions{Extra: s.Options}))
	case "evaluate":
		options := &recsys.EvaluateOptions{Test: r.engines[s.Test], Extra: s.Options}
		return whole(engine.Evaluate(context.Background(), options))
	case "check_rules":
		return whole(engine.CheckRules(recsys.JSON(s.Rules)))
	case "recommend":
		return engine.Recommend(s.Request.convert())
	case "predict":
		return engine.Predict(s.Request.convert())
	case "recommend_batch":
		return engine.RecommendBatch(each(s.Requests, request.convert))
	case "predict_batch":
		return engine.PredictBatch(each(s.Requests, request.convert))
	}
	return nil, fmt.Errorf("unknown call %q", s.Call)
}

func load(engine *recsys.Engine, s step) (*recsys.ImportReport, error) {
	load, err := engine.BeginImport(&recsys.ImportOptions{Extra: s.Options})
	if err != nil {
		return nil, err
	}
	defer load.Abort()
	for _, batch := range s.Batches {
		if err := load.Append(each(batch, event.convert)...); err != nil {
			return nil, err
		}
	}
	if s.Abort {
		return nil, nil
	}
	return load.Commit()
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: scenario FILE")
	}
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var steps []step
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	if err := decoder.Decode(&steps); err != nil {
		log.Fatal(err)
	}

	r, out := runner{engines: map[string]*recsys.Engine{}}, json.NewEncoder(os.Stdout)
	for _, s := range steps {
		result, err := r.run(s)
		line := recsys.Object{"ok": result}
		if e := (*recsys.Error)(nil); errors.As(err, &e) {
			line = recsys.Object{
				"error": recsys.Object{"status": e.Status, "key": e.Key, "row": e.Row, "message": e.Message},
			}
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(line); err != nil {
			log.Fatal(err)
		}
	}
}
