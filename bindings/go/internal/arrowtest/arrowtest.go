// Package arrowtest makes Arrow streams for tests, which cannot use cgo themselves.
package arrowtest

// #include "stream.h"
import "C"

import "unsafe"

// A Stream is a table of three events: ann with tent and rope, and bob with tent.
type Stream struct{ stream C.struct_ArrowArrayStream }

// New returns a stream whose column of users claims to have the given Arrow format. The true one is "u".
func New(format byte) *Stream {
	s := new(Stream)
	C.arrowtest_fill(&s.stream, C.char(format))
	return s
}

// Pointer returns the struct ArrowArrayStream.
func (s *Stream) Pointer() unsafe.Pointer { return unsafe.Pointer(&s.stream) }

// Released reports whether the stream's consumer has released it.
func (s *Stream) Released() bool { return s.stream.release == nil }
