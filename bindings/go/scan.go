package recsys

// #include "abi.h"
import "C"

import (
	"encoding/json"
	"iter"
)

const rowsInPage = 256

// Scan iterates over the rows that the options of recsys_scan choose, as JSON. Like every iterator here, it sees the
// data as it was when the loop began, so the loop may write to the engine, or close it. An error is the last element.
func (e *Engine) Scan(options Object) iter.Seq2[json.RawMessage, error] {
	return scan(e, options, itself[json.RawMessage])
}

// Events iterates over all events in order of arrival. They have no Source.
func (e *Engine) Events() iter.Seq2[Event, error] {
	return scan(e, Object{"what": "events"}, storedEvent.event)
}

// History iterates over one user's events, oldest first.
func (e *Engine) History(user string) iter.Seq2[Event, error] {
	return scan(e, Object{"what": "events", "user": user}, storedEvent.event)
}

// Items iterates over the catalogue.
func (e *Engine) Items() iter.Seq2[Row, error] { return scan(e, Object{"what": "items"}, itself[Row]) }

// Users iterates over the users.
func (e *Engine) Users() iter.Seq2[Row, error] { return scan(e, Object{"what": "users"}, itself[Row]) }

// Item returns one item, if it is in the catalogue.
func (e *Engine) Item(id string) (row Row, found bool, err error) { return e.find("items", id) }

// User returns one user, if they are known.
func (e *Engine) User(id string) (row Row, found bool, err error) { return e.find("users", id) }

func (e *Engine) find(what, id string) (Row, bool, error) {
	for row, err := range scan(e, Object{"what": what, "id": id}, itself[Row]) {
		return row, err == nil, err
	}
	return Row{}, false, nil
}

func itself[T any](row T) T { return row }

func scan[Stored, T any](e *Engine, options Object, convert func(Stored) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		cursor, err := e.openCursor(options)
		if err != nil {
			yield(none, err)
			return
		}
		defer C.recsys_cursor_free(cursor)
		for {
			var page []Stored
			if err := readPage(cursor, &page); err != nil {
				yield(none, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, row := range page {
				if !yield(convert(row), nil) {
					return
				}
			}
		}
	}
}

func (e *Engine) openCursor(options Object) (cursor *C.recsys_cursor, err error) {
	c := e.begin()
	defer c.end()
	encoded := c.object("options", options)
	err = c.do(func() C.recsys_status { return C.recsys_scan(c.engine, encoded, &cursor, &c.failure) })
	return cursor, err
}

func readPage(cursor *C.recsys_cursor, page any) error {
	c := newCall()
	defer c.end()
	err := c.do(func() C.recsys_status { return C.recsys_cursor_next(cursor, rowsInPage, &c.output, &c.failure) })
	if err != nil {
		return err
	}
	return decode([]byte(view(c.output)), page)
}

// A storedEvent is an event as a cursor gives it.
type storedEvent struct {
	User, Session, Item, Type, Text string
	Context                         Object
	Time, Value, Rating             *float64
}

func (s storedEvent) event() Event {
	event := Event{
		User: s.User, Session: s.Session, Item: s.Item, Type: s.Type, Text: s.Text, Context: s.Context,
		Value: *orDefault(s.Value), Rating: *orDefault(s.Rating),
		Untimed: s.Time == nil, HasValue: s.Value != nil, HasRating: s.Rating != nil,
	}
	if s.Time != nil {
		event.Time = fromUnixSeconds(*s.Time)
	}
	return event
}
