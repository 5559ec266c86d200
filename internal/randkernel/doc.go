// Package randkernel tests the compiler with random kernels.
//
// [Generate] expands the grammar in grammar.go into a kernel that has no race and
// always ends. A [Checker] builds a batch of kernels as a user would, and compares
// the optimised IR, the plain function and every back end with the interpreter on
// the unoptimised IR. [Checker.Shrink] cuts a failing kernel down.
//
// A kernel's source is all that is needed to check it: its first line holds its
// settings, and the name of each parameter says what is passed for it. To keep a
// failure as a test, save the printed source in testdata.
//
// For a long run:
//
//	go test ./internal/randkernel -run Random -timeout 0 -v -seed 1000 -kernels 20000
//
// With -neon the kernels are also built for arm64 and run in QEMU.
package randkernel
