// Package kernels holds Volley's version of each benchmark workload. They are
// written as a user would write them, with no tuning: speed is the compiler's job.
package kernels

//go:generate go tool volley gen
