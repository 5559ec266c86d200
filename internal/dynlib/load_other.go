//go:build !(((darwin || (linux && !android)) && (amd64 || arm64 || ppc64le || riscv64)) || (windows && (amd64 || arm64))) || volley_static

package dynlib

func open(string, bool) (uintptr, error) { return 0, ErrUnsupported }

func symbol(uintptr, string) (uintptr, error) { return 0, ErrUnsupported }

func call(uintptr, []uintptr) uintptr { panic(ErrUnsupported) }

// KeepSignals calls f, which cannot have loaded a library.
func KeepSignals(f func()) { f() }
