// Package dynlib loads shared libraries and calls their C functions, without cgo.
//
// On Unix a program that imports it is dynamically linked. The build tag volley_static
// prevents that; every Open then fails with ErrUnsupported, as it does on 32-bit machines.
package dynlib

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"
)

// ErrUnsupported says that this build cannot load any library.
var ErrUnsupported = errors.New("this build cannot load shared libraries: that needs 64-bit Linux, macOS or Windows, and no volley_static tag")

// A Library is loaded for the life of the process.
type Library struct {
	// Name is the name or path that opened it.
	Name   string
	handle uintptr
}

// Open loads the first of the libraries that it can, and keeps Go's signal handlers.
func Open(names ...string) (*Library, error) { return openFirst(names, false) }

// OpenGlobal is Open for a library whose plugins need its symbols.
func OpenGlobal(names ...string) (*Library, error) { return openFirst(names, true) }

func openFirst(names []string, global bool) (*Library, error) {
	var reasons []string
	for _, name := range names {
		var handle uintptr
		var err error
		KeepSignals(func() { handle, err = open(name, global) })
		switch {
		case err == nil:
			return &Library{name, handle}, nil
		case errors.Is(err, ErrUnsupported):
			return nil, err
		}
		reasons = append(reasons, err.Error())
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}

// Symbol returns the address of a function or a variable.
func (l *Library) Symbol(name string) (uintptr, error) {
	address, err := symbol(l.handle, name)
	if err != nil || address == 0 {
		return 0, fmt.Errorf("%s has no symbol %s", l.Name, name)
	}
	return address, nil
}

// A Func is the address of a C function whose parameters are integers and pointers.
type Func uintptr

// Func finds a function.
func (l *Library) Func(name string) (Func, error) {
	address, err := l.Symbol(name)
	return Func(address), err
}

// Call calls the function. Pass Go memory as uintptr(unsafe.Pointer(p)), written out in the
// call; a wrapper needs the go:uintptrescapes directive too. Cut the result to its C type.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr { return call(uintptr(f), args) }

// CString returns a copy of s that ends with a NUL.
func CString(s string) *byte { return unsafe.SliceData(append([]byte(s), 0)) }

// GoString copies the C string at an address, which may be 0.
func GoString(address uintptr) string {
	if address == 0 {
		return ""
	}
	start, length := Pointer(address), 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(start), length))
}

// Text returns what a C function wrote in a buffer, up to the first NUL.
func Text(buffer []byte) string {
	text, _, _ := strings.Cut(string(buffer), "\x00")
	return text
}

// Pointer converts an address of memory that C owns.
func Pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }
