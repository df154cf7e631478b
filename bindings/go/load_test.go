//go:build recsys_dynamic

package recsys_test

import (
	"os"
	"testing"

	"recsys.invalid/recsys"
)

// What cannot be loaded is tried before the library itself, which the other tests then use.
var (
	libraryPath = os.Getenv("RECSYS_LIBRARY")
	errMissing  = recsys.Load("/missing/librecsys.so")
	errOther    = recsys.Load("libm.so.6")
	errNUL      = recsys.Load(libraryPath + "\x00x")
	errLoad     = recsys.Load(libraryPath)
)

func TestLoad(t *testing.T) {
	if errLoad != nil {
		t.Fatalf("RECSYS_LIBRARY must name the library: %v", errLoad)
	}
	refused(t, errMissing, recsys.ErrNotFound, "/missing/librecsys.so", -1)
	refused(t, errOther, recsys.ErrNotFound, "libm.so.6", -1)
	refused(t, errNUL, recsys.ErrInvalidArgument, "path", -1)
	check(recsys.Load(libraryPath))
	refused(t, recsys.Load("other.so"), recsys.ErrInvalidArgument, "other.so", -1)
}
