// Package programs holds whole programs written as users write them, to test the
// compiler and to measure it against serial loops.
//
// The problems are those of the PolyBench and Rodinia suites. Between them they
// vary the style on purpose: methods, row slices and flat indexes; loops within an
// item, reductions along rows, accumulations, atomics and work-groups.
package programs

//go:generate go tool volley gen
