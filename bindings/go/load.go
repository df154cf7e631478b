//go:build recsys_dynamic

package recsys

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "abi.h"

// Defines each function of the ABI as a jump into the loaded library.
#define FORWARD(type, name, parameters, arguments) \
  static __typeof__(name)* loaded_##name;          \
  __attribute__((visibility("hidden"))) type name parameters { return loaded_##name arguments; }
RECSYS_FUNCTIONS(FORWARD)

// Finds every function, or says in `problem` why not. That is done here because dlerror belongs to the thread.
#define AND_FIND(type, name, parameters, arguments) && (loaded_##name = dlsym(library, #name))
static void load_library(const char* path, char* problem, size_t size) {
  void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library RECSYS_FUNCTIONS(AND_FIND)) return;
  snprintf(problem, size, "%s", dlerror());
  if (library) dlclose(library);
}
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"
)

const soname = "librecsys.so.0"

var library struct {
	sync.Mutex
	path string // empty until it is loaded
}

// Load loads librecsys from a path, for the life of the process. Call it before anything else in this package, or the
// first call looks for librecsys.so.0 where the system keeps its libraries. It exists only under the build tag
// recsys_dynamic.
func Load(path string) error {
	library.Lock()
	defer library.Unlock()
	if library.path == "" {
		if err := load(path); err != nil {
			return err
		}
	}
	if library.path != path {
		return newError(ErrInvalidArgument, path, "the library is already loaded, from "+library.path)
	}
	return nil
}

func requireLibrary() *Error {
	library.Lock()
	defer library.Unlock()
	if library.path != "" {
		return nil
	}
	return load(soname)
}

func load(path string) *Error {
	if path == "" || strings.Contains(path, "\x00") {
		return newError(ErrInvalidArgument, "path", "path is empty or holds a NUL character")
	}
	cpath := C.CString(path)
	defer C.free(unsafe.Pointer(cpath))
	var problem [1024]C.char
	if C.load_library(cpath, &problem[0], C.size_t(len(problem))); problem[0] != 0 {
		return newError(ErrNotFound, path, "cannot load the library: "+C.GoString(&problem[0]))
	}
	library.path = path
	return nil
}
