// Package conformance holds kernels, and tests that hold every device of this
// machine to Volley's promises through the public API alone.
//
// With -short the tests need no source, no go command and little time, so that a
// static test binary can run under an emulator. QEMU 7, unlike a CPU, faults on the
// lanes that an AVX2 masked load leaves out: add -skip UnreadablePages/cpu:avx2 there.
package conformance

//go:generate go tool volley gen
