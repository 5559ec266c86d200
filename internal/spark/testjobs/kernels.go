// Package testjobs holds the kernels and functions that the tests of Spark support
// run, with Spark and without.
package testjobs

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/spark"
)

//go:generate go tool volley gen

//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

// QuotientLine is where divide faults.
const QuotientLine = 22

//volley:kernel
func divide(it volley.Item, n, d, quotient, remainder []int64) {
	quotient[it.X] = n[it.X] / d[it.X]
	remainder[it.X] = n[it.X] - quotient[it.X]*d[it.X]
}

//volley:kernel
func signed(it volley.Item, b []bool, i8 []int8, i16 []int16, i32 []int32, i64 []int, f32 []float32, f64 []float64) {
	i := it.X
	b[i], i8[i], i16[i], i32[i], i64[i], f32[i], f64[i] = !b[i], -i8[i], -i16[i], -i32[i], -i64[i], -f32[i], -f64[i]
}

//volley:kernel
func unsigned(it volley.Item, u8 []uint8, u16 []uint16, u32 []uint32, u64 []uint64, z []complex64) {
	i := it.X
	u8[i], u16[i], u32[i], u64[i], z[i] = ^u8[i], ^u16[i], ^u32[i], ^u64[i], -z[i]
}

type terms struct {
	days  int32
	start spark.Date
}

//volley:kernel
func delay(it volley.Item, by terms, day []int32, at []int64, due []spark.Date, midnight []spark.Timestamp) {
	const micros = 24 * 60 * 60 * 1e6
	due[it.X] = max(spark.Date(day[it.X]+by.days), by.start)
	midnight[it.X] = spark.Timestamp(at[it.X] / micros * micros)
	at[it.X] += int64(by.days) * micros
}

type tally struct{ count, sum int64 }

//volley:kernel reduce=sum
func stats(it volley.Item, n []int64) tally {
	if it.X >= it.Size().X || it.X >= len(n) { // never so, in any block or group
		return tally{}
	}
	return tally{1, n[it.X]}
}

//volley:kernel reduce=sum
func total(it volley.Item, x []float32) float32 { return x[it.X] }

//volley:kernel reduce=min
func least(it volley.Item, n []int64) int64 { return n[it.X] }

//volley:kernel reduce=argmax
func greatest(it volley.Item, n []int64) int64 { return n[it.X] }

// collatz never ends for a row that holds 0.
//
//volley:kernel
func collatz(it volley.Item, n, steps []int64) {
	for at := n[it.X]; at != 1; at = at/2 + at%2*(at*5/2+2) {
		steps[it.X] = at
	}
}

//volley:kernel
func neighbour(it volley.Item, n, next []int64) { next[it.X] = n[it.X+1] }
