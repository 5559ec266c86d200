// Package volley runs an ordinary Go function on every vector lane of every core.
//
// A kernel is a function of one [Item], marked with a directive:
//
//	//go:generate go tool volley gen
//
//	//volley:kernel
//	func saxpy(it volley.Item, a float32, x, y []float32) {
//		y[it.X] += a * x[it.X]
//	}
//
// The volley command compiles it and writes a typed launcher beside the source,
// which runs the kernel once for each item of a [Range]:
//
//	err := saxpyKernel.Run(ctx, volley.Over(len(y)), 2, x, y)
//
// Whatever would panic in Go ends the launch with a [*Fault].
//
// Run takes plain slices and blocks. To keep data on a device between launches, put it
// in an [Array], and give the launcher's Enqueue a [Queue].
package volley
