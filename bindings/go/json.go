package recsys

// #include "abi.h"
import "C"

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"reflect"
	"time"
	"unicode/utf8"
)

// An Object is a JSON object. In one that this package returns, numbers are [json.Number], so that none loses digits.
type Object = map[string]any

// JSON is an encoded JSON object. Write a constant one as a literal, and build any other with [Encode].
type JSON string

// Encode encodes a map or a struct as [json.Marshal] does, except that it refuses invalid UTF-8.
func Encode(value any) (JSON, error) {
	encoded, err := encode(value)
	if err != nil {
		return "", newError(ErrInvalidArgument, "", "cannot be written as JSON: "+err.Error()).because(err)
	}
	return JSON(encoded), nil
}

func encode(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	// Marshal replaces invalid bytes with U+FFFD, which would turn one id into another.
	replaced := bytes.Contains(encoded, []byte(`\ufffd`)) || bytes.ContainsRune(encoded, utf8.RuneError)
	if replaced && !validText(reflect.ValueOf(value), C.RECSYS_MAX_JSON_DEPTH*2) {
		return nil, errors.New("a string is not valid UTF-8")
	}
	return encoded, nil
}

// validText reports whether all the strings in v, down to a depth, are UTF-8.
func validText(v reflect.Value, depth int) bool {
	if depth--; depth < 0 {
		return true
	}
	valid := true
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		return validText(v.Elem(), depth)
	case reflect.Map, reflect.Slice, reflect.Array:
		for key, element := range v.Seq2() {
			valid = valid && validText(key, depth) && validText(element, depth)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				valid = valid && validText(v.Field(i), depth)
			}
		}
	}
	return valid
}

// given returns the fields that are not zero, with those of extra over them.
func given(fields, extra Object) Object {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || reflect.ValueOf(value).IsZero() })
	maps.Copy(fields, extra)
	return fields
}

// orDefault stands in for nil options.
func orDefault[T any](options *T) *T {
	if options == nil {
		return new(T)
	}
	return options
}

// unixSeconds is 0 for the zero time.
func unixSeconds(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9
}

func fromUnixSeconds(seconds float64) time.Time {
	whole, fraction := math.Modf(seconds)
	return time.Unix(int64(whole), int64(math.Round(fraction*1e9)))
}

func decode(encoded []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return newError(ErrInternal, "", "cannot read the library's JSON: "+err.Error()).because(err)
	}
	return nil
}

// A Report is part of every report. The library's may have more keys than the type around this has fields.
type Report struct {
	Raw json.RawMessage `json:"-"` // the whole report, as the library gave it
}

func (r *Report) keep(raw []byte) { r.Raw = raw }

// A reportPointer points to a type that embeds Report.
type reportPointer[R any] interface {
	*R
	keep(raw []byte)
}

func decodeReport[R any, P reportPointer[R]](encoded *C.char) (*R, error) {
	report, raw := P(new(R)), []byte(view(encoded))
	if err := decode(raw, report); err != nil {
		return nil, err
	}
	report.keep(raw)
	return report, nil
}

// doReport is do for a function that is given &c.output for its report.
func doReport[R any, P reportPointer[R]](c *call, function func() C.recsys_status) (*R, error) {
	if err := c.do(function); err != nil {
		return nil, err
	}
	return decodeReport[R, P](c.output)
}
