// Package conformance holds kernels, and tests that hold every device of this
// machine to Volley's promises through the public API alone.
//
// With -short the tests need no source, no go command and little time, so that a
// static test binary can run under an emulator.
package conformance

//go:generate go tool volley gen
