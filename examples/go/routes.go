package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"recsys.invalid/recsys"
)

const (
	maxBodyBytes = 1 << 20
	maxCount     = 100
)

type shop struct{ engine *recsys.Engine }

func routes(engine *recsys.Engine) http.Handler {
	s, mux := shop{engine}, http.NewServeMux()
	mux.Handle("POST /events", endpoint(s.addEvents))
	mux.Handle("PUT /products/{id}", endpoint(s.putProduct))
	mux.Handle("DELETE /products/{id}", endpoint(s.removeProduct))
	mux.Handle("GET /products/{id}/similar", endpoint(s.similar))
	mux.Handle("GET /recommendations", endpoint(s.recommendations))
	return http.MaxBytesHandler(mux, maxBodyBytes)
}

func (s shop) addEvents(r *http.Request) (any, error) {
	var posted []struct {
		User, Session, Item, Type string
		Quantity                  float64
		Time                      time.Time
	}
	if err := readBody(r, &posted); err != nil {
		return nil, err
	}
	events := make([]recsys.Event, len(posted))
	for i, p := range posted {
		// The decoder puts this in place of any text that is not Unicode, which would make one id of several.
		if strings.ContainsRune(p.User+p.Session+p.Item, unicode.ReplacementChar) {
			return nil, refusal{http.StatusUnprocessableEntity, fmt.Sprintf("an id of event %d is not valid text", i)}
		}
		events[i] = recsys.Event{
			User: p.User, Session: p.Session, Item: p.Item, Type: p.Type, Value: p.Quantity, Time: p.Time,
		}
	}
	skipped, err := s.engine.AddEvents(events...)
	return recsys.Object{"added": len(events) - skipped}, err
}

func (s shop) putProduct(r *http.Request) (any, error) {
	var p struct {
		Title, Category string
		Price           float64
		InStock         bool `json:"in_stock"`
	}
	if err := readBody(r, &p); err != nil {
		return nil, err
	}
	row := recsys.Row{
		ID:         r.PathValue("id"),
		Attributes: recsys.Object{"title": p.Title, "category": p.Category, "price": p.Price, "in_stock": p.InStock},
	}
	return row, s.engine.PutItems(row)
}

var errNoProduct = refusal{http.StatusNotFound, "there is no such product"}

func (s shop) removeProduct(r *http.Request) (any, error) {
	report, err := s.engine.RemoveItems(r.PathValue("id"))
	if err == nil && report.Items == 0 {
		err = errNoProduct
	}
	return report, err
}

func (s shop) similar(r *http.Request) (any, error) {
	answer, err := s.ask(r, recsys.Request{SimilarTo: []string{r.PathValue("id")}})
	if err == nil && answer.UnknownIDs != 0 {
		err = errNoProduct
	}
	return answer, err
}

func (s shop) recommendations(r *http.Request) (any, error) {
	return s.ask(r, recsys.Request{User: r.FormValue("user"), Session: r.FormValue("session")})
}

// ask adds what every list shares: its length, and that it holds only what is in stock.
func (s shop) ask(r *http.Request, request recsys.Request) (answer recsys.Answer, err error) {
	if count := r.FormValue("count"); count != "" {
		request.Count, err = strconv.Atoi(count)
		if err != nil || request.Count < 1 || request.Count > maxCount {
			return answer, refusal{http.StatusBadRequest, fmt.Sprintf("count must be from 1 to %d", maxCount)}
		}
	}
	request.Rules = `{"filter": {"in_stock": true}}`
	if category := r.FormValue("category"); category != "" {
		// Encoded, not pasted, so that the caller's text cannot become a rule.
		filter := recsys.Object{"in_stock": true, "category": category}
		request.Rules, err = recsys.Encode(recsys.Object{"filter": filter})
		if err != nil {
			return answer, err
		}
	}
	return s.engine.Recommend(request)
}

func readBody(r *http.Request, into any) error {
	// A web page cannot send this type to another origin unasked.
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return refusal{http.StatusUnsupportedMediaType, "the body must be application/json"}
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); err == io.EOF {
			return nil
		}
		err = cmp.Or(err, errors.New("the body holds more than one value"))
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", maxBodyBytes)}
	}
	return refusal{http.StatusBadRequest, err.Error()}
}

// A refusal is a fault of the request that the shop finds itself.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// httpStatuses has those of the engine's failures that a caller can do something about.
var httpStatuses = map[recsys.Status]int{
	recsys.ErrInvalidArgument: http.StatusBadRequest,
	recsys.ErrInvalidData:     http.StatusUnprocessableEntity,
	recsys.ErrTooLarge:        http.StatusRequestEntityTooLarge,
	recsys.ErrNotFound:        http.StatusNotFound,
	recsys.ErrBusy:            http.StatusServiceUnavailable,
	recsys.ErrOutOfMemory:     http.StatusServiceUnavailable,
	recsys.ErrNotApplied:      http.StatusAccepted, // It is stored, so the caller must not send it again.
}

func describeFailure(err error) (status int, body recsys.Object) {
	var refused refusal
	var failed *recsys.Error
	switch {
	case errors.As(err, &refused):
		return refused.status, recsys.Object{"error": refused.message}
	case errors.Is(err, recsys.ErrClosed):
		return http.StatusServiceUnavailable, recsys.Object{"error": "shutting down"}
	case errors.As(err, &failed):
		status = httpStatuses[failed.Status]
	}
	if status/100 == 4 {
		return status, recsys.Object{"error": failed.Message, "key": failed.Key, "row": failed.Row}
	}
	// The shop's own troubles may name its files, so they go to the log.
	log.Print(err)
	status = cmp.Or(status, http.StatusInternalServerError)
	return status, recsys.Object{"error": http.StatusText(status)}
}

// An endpoint returns what to send as JSON.
type endpoint func(*http.Request) (any, error)

func (handle endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	body, err := handle(r)
	if err != nil {
		status, body = describeFailure(err)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}
