// Package kernels has, above each kernel, the facts that its text must state. Those not named must be false.
package kernels

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

// Fast
//
//volley:kernel
func float32Functions(it volley.Item, x []float32) {
	x[it.X] = vmath.Exp(x[it.X]) + vmath.Log(x[it.X]) + vmath.Pow(x[it.X], 1.5) + vmath.Cos(x[it.X]) + vmath.Tanh(x[it.X]) +
		vmath.Atan2(x[it.X], 2) + vmath.Erf(x[it.X]) + vmath.Floor(x[it.X]) + vmath.Tan(x[it.X]) + vmath.Cbrt(x[it.X]) + vmath.Hypot(x[it.X], 3)
}

// Fast Float64
//
//volley:kernel
func ownElement(it volley.Item, x []float64) { x[it.X] += 1 }

// Fast FastFaults Atomics64 Copies
//
//volley:kernel
func sharedElement(it volley.Item, keys []uint8, counts []int) { counts[keys[it.X]]++ }

// Fast Atomics64
//
//volley:kernel
func ticket(it volley.Item, next []atomic.Int64, out []int64) { out[it.X] = next[0].Add(1) }

// Fast Polls Staged
//
//volley:kernel reduce=sum
func countedLoop(it volley.Item, n int) (sum int) {
	for i := range n {
		sum ^= sum*i + it.X
	}
	return sum
}

// Fast Polls FastPolls
//
//volley:kernel
func loopOverData(it volley.Item, x []int32) {
	for x[it.X] > 1 {
		x[it.X] = x[it.X]*3 + 1
	}
}

// Fast
//
//volley:kernel
func shortLoop(it volley.Item, x []int32) {
	v := x[it.X]
	for i := 0; i < 1000 && v > 0; i++ {
		v = v*v - 7
	}
	x[it.X] = v
}

// Fast LocalMemory
//
//volley:kernel group=64
func ownLocalElement(it volley.Item, x []int64, s volley.Local[[128]int64]) {
	i := it.Local().X
	s[i+64] = x[it.X]
	it.Barrier()
	s[i] += s[127-i]
	it.Barrier()
	x[it.X] = s[63-i]
}

// Fast LocalMemory Atomics64
//
//volley:kernel group=64
func sharedLocalElement(it volley.Item, x []int64, s volley.Local[[32]int64]) {
	s[it.Local().X/2] += x[it.X]
	it.Barrier()
	x[it.X] = s[0]
}

// Fast FastFaults PrivateMemory
//
//volley:kernel
func secretName(it volley.Item, secretSlice []uint8) {
	var secretArray [300]uint8
	secretArray[secretSlice[it.X]] = "secret */ \"text\n#error"[it.X%8&7]
	if secretArray[7] == 1 {
		panic("secret */ message")
	}
}
