// Times queries and writes through the Go package, and prints the seconds as JSON.
//
// Usage: bench DB USERS_FILE
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"recsys.invalid/recsys"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var touched int

func touch(answer recsys.Answer) {
	for _, item := range answer.Items {
		touched += len(item.Item) + int(item.Item[0])
	}
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func best(passes int, pass func() float64) float64 {
	least := math.Inf(1)
	for range passes {
		least = min(least, pass())
	}
	return least
}

func query(engine *recsys.Engine, users []string, rules recsys.JSON) float64 {
	return best(15, func() float64 {
		return timed(func() {
			for _, user := range users {
				touch(must(engine.Recommend(recsys.Request{User: user, Rules: rules})))
			}
		})
	}) / float64(len(users))
}

func batch(engine *recsys.Engine, users []string) float64 {
	requests := make([]recsys.Request, len(users))
	for i, user := range users {
		requests[i].User = user
	}
	return best(5, func() float64 {
		return timed(func() {
			for _, answer := range must(engine.RecommendBatch(requests)) {
				touch(answer)
			}
		})
	})
}

func add() float64 {
	events := make([]recsys.Event, 200_000)
	for i := range events {
		events[i] = recsys.Event{
			User: fmt.Sprint("u", i%5000), Item: fmt.Sprint("i", i*7919%20011), Time: time.Unix(1.7e9+int64(i), 0),
		}
	}
	return best(3, func() float64 {
		engine := must(recsys.OpenMemory(&recsys.Options{Threads: 1}))
		defer engine.Close()
		return timed(func() {
			for batch := range slices.Chunk(events, 10_000) {
				must(engine.AddEvents(batch...))
			}
		})
	}) / float64(len(events))
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: bench DB USERS_FILE")
	}
	engine := must(recsys.Open(os.Args[1], &recsys.Options{Threads: 1, ReadOnly: true}))
	defer engine.Close()
	users := strings.Split(strings.TrimSuffix(string(must(os.ReadFile(os.Args[2]))), "\n"), "\n")
	seconds := map[string]float64{
		"query":    query(engine, users, ""),
		"filtered": query(engine, users, `{"seen": "allow", "filter": {"x": {"$exists": false}}}`),
		"batch":    batch(engine, users),
		"add":      add(),
	}
	fmt.Printf("checksum of the ids: %d\n%s\n", touched, must(json.Marshal(seconds)))
}
