// The host in Go. bench/interfaces.py gives the commands and the files.
package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"recsys.invalid/recsys"
)

const batchSize = 10_000

var (
	engine  *recsys.Engine
	idBytes int
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func number(field string) int { return must(strconv.Atoi(cmp.Or(field, "0"))) }

func ids(field string) []string { return slices.Collect(strings.FieldsSeq(field)) }

func object(text string) (parsed recsys.Object) {
	check(json.Unmarshal([]byte(text), &parsed))
	return parsed
}

func eventOf(row []string) recsys.Event {
	return recsys.Event{
		User: row[0], Session: row[1], Item: row[2],
		Time: time.Unix(int64(number(row[3])), 0), Rating: float64(number(row[4])),
	}
}

func attributesOf(row []string) recsys.Row { return recsys.Row{ID: row[0], Attributes: object(row[1])} }

func requestOf(row []string) recsys.Request {
	return recsys.Request{
		User: row[0], Count: number(row[1]), Rules: recsys.JSON(row[2]),
		History: ids(row[3]), SimilarTo: ids(row[4]), Candidates: ids(row[5]),
	}
}

func read[Row any](path string, convert func([]string) Row) (rows []Row) {
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		rows = append(rows, convert(strings.Split(strings.TrimSuffix(line, "\n"), "\t")))
	}
	runtime.GC() // What reading left is not the binding's to collect.
	return rows
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func load(events []recsys.Event, isImport bool) {
	if !isImport {
		for batch := range slices.Chunk(events, batchSize) {
			must(engine.AddEvents(batch...))
		}
		return
	}
	staged := must(engine.BeginImport(nil))
	for batch := range slices.Chunk(events, batchSize) {
		check(staged.Append(batch...))
	}
	must(staged.Commit())
}

func drain[Row any](rows iter.Seq2[Row, error]) {
	for _, err := range rows {
		check(err)
	}
}

func touch(answer recsys.Answer) {
	for _, item := range answer.Items {
		idBytes += len(item.Item)
	}
}

func ask(requests []recsys.Request, verb string) {
	one, all := engine.Recommend, engine.RecommendBatch
	if strings.HasPrefix(verb, "predict") {
		one, all = engine.Predict, engine.PredictBatch
	}
	if strings.HasSuffix(verb, "batch") {
		for _, answer := range must(all(requests)) {
			touch(answer)
		}
		return
	}
	for i := range requests {
		touch(must(one(requests[i])))
	}
}

func run(verb, argument string) float64 {
	ctx, options := context.Background(), &recsys.Options{Threads: 1}
	switch verb {
	case "open":
		if argument == "" {
			return timed(func() { engine = must(recsys.OpenMemory(options)) })
		}
		return timed(func() { engine = must(recsys.Open(argument, options)) })
	case "close":
		return timed(func() { check(engine.Close()) })
	case "train":
		return timed(func() { must(engine.Train(ctx, &recsys.TrainOptions{Extra: object(argument)})) })
	case "evaluate":
		return timed(func() { must(engine.Evaluate(ctx, &recsys.EvaluateOptions{Extra: object(argument)})) })
	case "scan":
		if object(argument)["what"] == "items" {
			return timed(func() { drain(engine.Items()) })
		}
		return timed(func() { drain(engine.Events()) })
	case "export-model":
		return timed(func() { check(engine.ExportModel(argument, nil)) })
	case "import-model":
		return timed(func() { must(engine.ImportModel(argument, nil)) })
	case "forget":
		return timed(func() { must(engine.ForgetUsers(argument)) })
	case "put":
		rows := read(argument, attributesOf)
		return timed(func() { check(engine.PutItems(rows...)) })
	case "add", "import":
		events := read(argument, eventOf)
		return timed(func() { load(events, verb == "import") })
	}
	requests := read(argument, requestOf)
	pass := func() { ask(requests, verb) }
	return min(timed(pass), timed(pass), timed(pass))
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); idBytes = 0 {
		verb, argument, _ := strings.Cut(lines.Text(), "\t")
		seconds := run(verb, argument)
		fmt.Println(seconds, idBytes)
	}
}
