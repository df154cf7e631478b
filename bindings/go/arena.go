package recsys

// #include <stdlib.h>
import "C"

import "unsafe"

const (
	smallestChunk    = 4 << 10
	largestKeptChunk = 4 << 20
	arrayAlignment   = 8
)

// An arena holds the arguments of one call. It is C memory, because Go memory that holds pointers cannot be passed to
// C without pinning each, and because a Go string has no NUL at its end.
type arena struct {
	chunk  []byte
	used   int
	filled []unsafe.Pointer // earlier chunks, to which arguments still point
}

func (a *arena) take(size int) []byte {
	if size > len(a.chunk)-a.used {
		a.grow(size)
	}
	a.used += size
	return a.chunk[a.used-size : a.used]
}

func (a *arena) grow(size int) {
	size = max(size, 2*len(a.chunk), smallestChunk)
	a.retireChunk()
	a.chunk = unsafe.Slice((*byte)(C.malloc(C.size_t(size))), size)
}

func (a *arena) retireChunk() {
	if a.chunk != nil {
		a.filled = append(a.filled, unsafe.Pointer(&a.chunk[0]))
	}
	a.chunk, a.used = nil, 0
}

// reset makes room for the next call, keeping the last chunk if it is no larger than keep.
func (a *arena) reset(keep int) {
	if len(a.chunk) > keep {
		a.retireChunk()
	}
	for i, chunk := range a.filled {
		a.filled[i] = nil // Once freed, the address may become Go's.
		C.free(chunk)
	}
	a.filled, a.used = a.filled[:0], 0
}

// array returns zeroed room for count values of a C type.
func array[T any](a *arena, count int) []T {
	if count == 0 {
		return nil
	}
	var element T
	a.used += -a.used & (arrayAlignment - 1)
	room := a.take(count * int(unsafe.Sizeof(element)))
	clear(room) // As bytes: the write barrier would take what was there before for pointers.
	return unsafe.Slice((*T)(unsafe.Pointer(&room[0])), count)
}
