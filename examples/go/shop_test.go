package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"recsys.invalid/recsys"
)

type testShop struct {
	*testing.T
	address string
	stop    func() error // returns what run did
}

func start(t *testing.T, path string) testShop {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- run(ctx, listener, config{path, "item-knn", 20 * time.Millisecond}) }()
	s := testShop{t, listener.Addr().String(), sync.OnceValue(func() error { cancel(); return <-ended })}
	t.Cleanup(func() {
		if err := s.stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s testShop) send(method, target, body string, want int) string {
	s.Helper()
	request, err := http.NewRequest(method, "http://"+s.address+target, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != want {
		s.Fatalf("%s %s gave %d, not %d: %s %v", method, target, response.StatusCode, want, reply, err)
	}
	return string(reply)
}

func (s testShop) answer(target string) (answer recsys.Answer) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.send("GET", target, "", 200)), &answer); err != nil {
		s.Fatal(err)
	}
	return answer
}

func (s testShop) lists(target string, want ...string) {
	s.Helper()
	var got []string
	for _, item := range s.answer(target).Items {
		got = append(got, item.Item)
	}
	if !slices.Equal(got, want) {
		s.Errorf("%s lists %v, not %v", target, got, want)
	}
}

func (s testShop) put(id, category string, inStock bool) {
	s.send("PUT", "/products/"+id, fmt.Sprintf(`{"category": %q, "price": 5, "in_stock": %t}`, category, inStock), 200)
}

// sell has five customers buy two items each, and waits for a new model.
func (s testShop) sell(first, second string) {
	version := s.answer("/recommendations").ModelVersion
	var events []string
	for customer := range 5 {
		for _, item := range []string{first, second} {
			event := fmt.Sprintf(`{"user": "%s%d", "item": %q, "type": "purchase"}`, first, customer, item)
			events = append(events, event)
		}
	}
	s.send("POST", "/events", "["+strings.Join(events, ",")+"]", 200)
	for s.answer("/recommendations").ModelVersion == version {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestADayInTheShop(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	s := start(t, path)
	for id, category := range map[string]string{"tent": "camping", "rope": "camping", "flour": "food", "yeast": "food"} {
		s.put(id, category, true)
	}
	s.sell("tent", "rope")
	s.sell("flour", "yeast")
	s.send("POST", "/events", `[{"session": "s1", "item": "flour"}, {"user": "ann", "item": "tent"}]`, 200)
	s.lists("/recommendations?session=s1&count=1", "yeast")
	s.lists("/recommendations?user=ann&count=1", "rope")
	s.lists("/recommendations?user=ann&category=camping", "rope")
	s.lists("/recommendations?category=%22%7D")
	s.lists("/products/yeast/similar?count=1", "flour")

	s.put("rope", "camping", false)
	s.send("DELETE", "/products/flour", "", 200)
	s.lists("/recommendations?user=ann", "yeast")

	if err := s.stop(); err != nil {
		t.Fatal(err)
	}
	start(t, path).lists("/recommendations?user=ann", "yeast")
}

func TestBadRequests(t *testing.T) {
	s := start(t, filepath.Join(t.TempDir(), "shop.db"))
	reply := s.send("POST", "/events", `[{"user": "a", "item": "b"}, {"user": "a", "item": "b", "type": "x"}]`, 422)
	if !strings.Contains(reply, `"key":"type","row":1`) {
		t.Errorf("the reply does not say where the fault is: %s", reply)
	}
	s.send("POST", "/events", `[{"user": "a\u0000", "item": "b"}]`, 422)
	s.send("POST", "/events", `[{"user": "a\ud800", "item": "b"}]`, 422)
	s.send("POST", "/events", `[{"user": "a", "item": "b`+"\xff"+`"}]`, 422)
	s.send("POST", "/events", `[{"user": "a", "item": "`+strings.Repeat("b", 2000)+`"}]`, 413)
	s.send("POST", "/events", strings.Repeat(" ", maxBodyBytes)+"[]", 413)
	s.send("POST", "/events", `[{"usr": "a"}]`, 400)
	s.send("POST", "/events", `[] []`, 400)
	s.send("POST", "/events", "", 415)
	s.send("GET", "/recommendations?count=101", "", 400)
	s.send("GET", "/recommendations?user=%FF", "", 400)
	s.send("GET", "/recommendations?category=%FF", "", 400)
	s.send("GET", "/products/b/similar", "", 404)
	s.send("DELETE", "/products/b", "", 404)
}

func TestOwnTroublesAreNotTold(t *testing.T) {
	for failure, want := range map[recsys.Status]int{recsys.ErrIO: 500, recsys.ErrBusy: 503, recsys.ErrNotApplied: 202} {
		status, body := describeFailure(&recsys.Error{Status: failure, Message: "secret.db", Key: "secret.db", Row: -1})
		if status != want || strings.Contains(fmt.Sprint(body), "secret") {
			t.Errorf("%v gave %d and %v", failure, status, body)
		}
	}
}

func TestShutdownFinishesARequest(t *testing.T) {
	s := start(t, filepath.Join(t.TempDir(), "shop.db"))
	connection, err := net.Dial("tcp", s.address)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	replies := bufio.NewReader(connection)
	expect := func(want int) {
		if response, err := http.ReadResponse(replies, nil); err != nil || response.StatusCode != want {
			t.Fatalf("got %v and %v, not the status %d", response, err, want)
		}
	}
	const body = `[{"user": "ann", "item": "tent"}]`
	fmt.Fprintf(connection, "POST /events HTTP/1.1\r\nHost: shop\r\nContent-Type: application/json\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", len(body))
	expect(http.StatusContinue) // The handler is now waiting for the body.

	go s.stop()
	for { // Until the shop has stopped listening.
		probe, err := net.Dial("tcp", s.address)
		if err != nil {
			break
		}
		probe.Close()
	}
	fmt.Fprint(connection, body)
	expect(http.StatusOK)
}
