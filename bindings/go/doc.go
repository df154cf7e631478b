// Package recsys embeds a recommender in a Go program: open a file, add events, and ask what to show.
//
// It wraps the C ABI of librecsys, whose header, recsys_c.h, defines every option, rule and report in full. By default
// the library is linked through pkg-config. With the build tag recsys_dynamic it is loaded at run time instead, and
// the build needs only a C compiler.
//
// The zero value of a field means the library's default, and a nil pointer to options means all the defaults. Keys that
// the types do not know are passed in the options' Extra, and read from a report's Raw.
//
// The library's failures are of type [*Error], and match their [Status] in [errors.Is].
package recsys

//go:generate go run ./internal/abigen ../../include/recsys_c.h abi.h
