package recsys

import (
	"encoding/json"
	"strconv"
	"strings"
)

// A rowReader reads the JSON that a cursor returns, which it trusts to be valid. encoding/json would check it first
// and then go through reflection, which takes longer than the whole scan. What it returns shares no memory with rest.
type rowReader struct {
	rest string
}

// peek skips blanks, commas and colons, and returns the first byte of the next token.
func (r *rowReader) peek() byte {
	for r.rest[0] <= ' ' || r.rest[0] == ',' || r.rest[0] == ':' {
		r.rest = r.rest[1:]
	}
	return r.rest[0]
}

func (r *rowReader) take(size int) (token string) {
	token, r.rest = r.rest[:size], r.rest[size:]
	return token
}

// each calls read at every element of an array, or at every key of an object.
func (r *rowReader) each(read func()) {
	r.peek()
	for r.take(1); r.peek() != ']' && r.peek() != '}'; {
		read()
	}
	r.take(1)
}

// key is text, but that the result may be part of rest.
func (r *rowReader) key() string {
	r.peek()
	end := 1 + strings.IndexByte(r.rest[1:], '"')
	if strings.IndexByte(r.rest[:end], '\\') < 0 {
		return r.take(end + 1)[1:end]
	}
	for end = 1; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end++
		}
	}
	var unescaped string
	_ = json.Unmarshal([]byte(r.take(end+1)), &unescaped)
	return unescaped
}

func (r *rowReader) text() string { return strings.Clone(r.key()) }

// word reads a number, a boolean or a null.
func (r *rowReader) word() string {
	r.peek()
	end := 1
	for r.rest[end] > ' ' && r.rest[end] != ',' && r.rest[end] != ']' && r.rest[end] != '}' {
		end++
	}
	return r.take(end)
}

func (r *rowReader) number() float64 {
	number, _ := strconv.ParseFloat(r.word(), 64)
	return number
}

func (r *rowReader) object() Object {
	object := Object{}
	r.each(func() {
		key := r.text()
		object[key] = r.value()
	})
	return object
}

func (r *rowReader) value() any {
	switch r.peek() {
	case '"':
		return r.text()
	case '{':
		return r.object()
	case '[':
		list := []any{}
		r.each(func() { list = append(list, r.value()) })
		return list
	case 't', 'f':
		return r.word() == "true"
	case 'n':
		r.word()
		return nil
	}
	return json.Number(strings.Clone(r.word()))
}

func (r *rowReader) skip() {
	switch r.peek() {
	case '"':
		r.key()
	case '{', '[':
		r.each(r.skip)
	default:
		r.word()
	}
}

func (r *rowReader) raw() json.RawMessage {
	start := r.rest
	r.skip()
	return json.RawMessage(start[:len(start)-len(r.rest)])
}

func (r *rowReader) row() (row Row) {
	r.each(func() {
		switch r.key() {
		case "id":
			row.ID = r.text()
		case "attributes":
			row.Attributes = r.object()
		case "merged":
			r.each(func() { row.Merged = append(row.Merged, r.text()) })
		default:
			r.skip()
		}
	})
	return row
}

func (r *rowReader) event() Event {
	event := Event{Untimed: true}
	r.each(func() {
		switch r.key() {
		case "user":
			event.User = r.text()
		case "session":
			event.Session = r.text()
		case "item":
			event.Item = r.text()
		case "type":
			event.Type = r.text()
		case "text":
			event.Text = r.text()
		case "context":
			event.Context = r.object()
		case "time":
			event.Time, event.Untimed = fromUnixSeconds(r.number()), false
		case "value":
			event.Value, event.HasValue = r.number(), true
		case "rating":
			event.Rating, event.HasRating = r.number(), true
		default:
			r.skip()
		}
	})
	return event
}

func (r *rowReader) likes() (likes Likes) {
	r.each(func() {
		switch r.key() {
		case "items":
			r.each(func() { likes.Items = append(likes.Items, r.text()) })
		case "confidences":
			r.each(func() { likes.Confidences = append(likes.Confidences, float32(r.number())) })
		default:
			r.skip()
		}
	})
	return likes
}
