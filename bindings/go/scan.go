package recsys

// #include <string.h>
// #include "abi.h"
import "C"

import (
	"encoding/json"
	"iter"
	"unsafe"
)

const rowsInPage = 256

// Scan iterates over the rows that the options of recsys_scan choose, as JSON. Like every iterator here, it sees the
// data as it was when the loop began, so the loop may write to the engine, or close it. An error is the last element.
func (e *Engine) Scan(options Object) iter.Seq2[json.RawMessage, error] {
	return scan(e, options, (*rowReader).raw)
}

// Events iterates over all events in order of arrival. They have no Source.
func (e *Engine) Events() iter.Seq2[Event, error] {
	return scan(e, Object{"what": "events"}, (*rowReader).event)
}

// History iterates over one user's events, oldest first.
func (e *Engine) History(user string) iter.Seq2[Event, error] {
	return scan(e, Object{"what": "events", "user": user}, (*rowReader).event)
}

// Items iterates over the catalogue.
func (e *Engine) Items() iter.Seq2[Row, error] {
	return scan(e, Object{"what": "items"}, (*rowReader).row)
}

// Users iterates over the users.
func (e *Engine) Users() iter.Seq2[Row, error] {
	return scan(e, Object{"what": "users"}, (*rowReader).row)
}

// Item returns one item, if it is in the catalogue.
func (e *Engine) Item(id string) (row Row, found bool, err error) { return e.find("items", id) }

// User returns one user, if they are known.
func (e *Engine) User(id string) (row Row, found bool, err error) { return e.find("users", id) }

func (e *Engine) find(what, id string) (Row, bool, error) {
	for row, err := range scan(e, Object{"what": what, "id": id}, (*rowReader).row) {
		return row, err == nil, err
	}
	return Row{}, false, nil
}

func scan[T any](e *Engine, options Object, read func(*rowReader) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		cursor, err := e.openCursor(options)
		if err != nil {
			yield(none, err)
			return
		}
		defer C.recsys_cursor_free(cursor)
		var page []T
		for {
			if page, err = readPage(cursor, read, page[:0]); err != nil {
				yield(none, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, row := range page {
				if !yield(row, nil) {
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

func readPage[T any](cursor *C.recsys_cursor, read func(*rowReader) T, page []T) ([]T, error) {
	c := newCall()
	defer c.end()
	err := c.do(func() C.recsys_status { return C.recsys_cursor_next(cursor, rowsInPage, &c.output, &c.failure) })
	if err != nil {
		return nil, err
	}
	reader := &rowReader{unsafe.String((*byte)(unsafe.Pointer(c.output)), C.strlen(c.output))}
	reader.each(func() { page = append(page, read(reader)) })
	return page, nil
}
