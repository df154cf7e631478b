//go:build !recsys_dynamic

package recsys

// #cgo pkg-config: recsys
import "C"

// requireLibrary has nothing to do, since the library was linked.
func requireLibrary() *Error { return nil }
