package emitted

import (
	"math"
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

// Reductions and accumulations.

// avx2 has gang 16x1
// avx512 has ADDL \$1, \(
//
//volley:kernel
func histogram(it volley.Item, in []byte, bins []int32) {
	bins[in[it.X]]++
}

// avx512 has MOVBLZX 63\(
//
//volley:kernel
func histogramInRange(it volley.Item, in []byte, bins []int32) {
	if v := in[it.X]; int(v) < len(bins) {
		bins[v]++
	}
}

// avx2 has VPMULHUW
// avx2 lacks DIV
//
//volley:kernel
func mean(it volley.Item, in, out []byte) {
	out[it.X] = byte((int(in[it.X]) + int(in[it.X+1]) + int(in[it.X+2])) / 3)
}

type tally struct {
	sum   float64
	label int32
	count int16
}

// optimised lacks store|load buf2
//
//volley:kernel
func wholeStruct(it volley.Item, cell []int32, v []float64, tallies []tally) {
	t := tallies[cell[it.X]]
	t.sum += v[it.X]
	t.count++
	tallies[cell[it.X]] = t
}

// optimised lacks store|load buf2
//
//volley:kernel
func complexSum(it volley.Item, cell []int32, v, sums []complex64) {
	sums[cell[it.X]] += v[it.X]
}

// optimised lacks store|load buf1
//
//volley:kernel
func updatedInALoop(it volley.Item, cell []int32, sums [][3]float32) {
	s := sums[cell[it.X]]
	for i := range s {
		s[i]++
	}
	sums[cell[it.X]] = s
}

// Another launch may share the counter, so it stays atomic.
//
// optimised has atomic add
// avx512 has LOCK
//
//volley:kernel
func counted(it volley.Item, x []int32, count []int64) {
	if x[it.X] > 0 {
		atomic.AddInt64(&count[0], 1)
	}
}

// avx2 has VCMPPS
// avx512 has gang (32|64)x1
//
//volley:kernel reduce=argmin
func least(it volley.Item, in []float32) float32 { return in[it.X] }

// Lanes that have left the loop count on, and must not load.
//
// fast lacks safe
//
//volley:kernel
func fromClamp(it volley.Item, n int, key []int32, src, out []float32) {
	first := 0
	for v := key[it.X]; v > 0; v >>= 1 {
		first += 8
	}
	var sum float32
	for i := min(max(first, 0), n-1); i < n; i++ {
		sum += src[i]
	}
	out[it.X] = sum
}

// Either sum is shorter beside the third term than alone, which must not set them changing places for ever.
//
// avx2 has VPADD
//
//volley:kernel
func twoSums(it volley.Item, n int, src []uint8, out []int32) {
	var a, b, h int32 = -200, -200, 0
	for i := range 100 {
		v := src[i*n+it.X]
		h ^= a + b + max(int32(v), 200)
		a += int32(v & 1)
		b += int32(v >> 7)
	}
	out[it.X] = h
}

// avx2 has VPMAXUB
//
//volley:kernel
func greatestInt(it volley.Item, n int, in []uint8, out []int) {
	most := 0
	for k := range n {
		most = max(most, int(in[it.X+k]))
	}
	out[it.X] = most
}

// wide has \) 65026 0 0
// wide has within \w+ -134217728 134217728
//
//volley:kernel
func nearestInt(it volley.Item, n int, in []uint8, out []int) {
	least, at := math.MaxInt, 0
	for k := range n {
		if d := int(in[it.X]) - int(in[k]); d*d < least {
			least, at = d*d, k
		}
	}
	out[it.X] = least + at
}

// wide has i32 = load buf2
//
//volley:kernel
func tallies(it volley.Item, n int, in []uint8, out []int) {
	var counts [32]int
	for k := range n {
		counts[in[it.X+k]&31]++
	}
	out[it.X] = counts[n&31]
}

// avx512 has VFMADD\d+PS .*X\d+
//
//volley:kernel
func spread(it volley.Item, at, grid []float32) {
	cell := int(at[it.X])
	part := at[it.X] - float32(cell)
	grid[cell] += (1 - part) * at[it.X]
	grid[cell+1] += part * at[it.X]
}

// avx2 has gang 1x1
// avx512 has (VFMADD\d+PS [^;]*Z\d+\s*;?\s*){2}
//
//volley:kernel
func rowOfSums(it volley.Item, offsets, neighbours []int32, weights, features, out []float32) {
	var sums [32]float32
	for e := offsets[it.X]; e < offsets[it.X+1]; e++ {
		for d := range sums {
			sums[d] += weights[e] * features[int(neighbours[e])*32+d]
		}
	}
	for d, sum := range sums {
		out[it.X*32+d] = sum
	}
}

// avx512 has gang 1x1
// avx512 has VADDPS .*Z\d+
//
//volley:kernel
func addToChosenRow(it volley.Item, rows []uint8, in, sums []float32) {
	for d := range 32 {
		sums[int(rows[it.X])*32+d] += in[it.X*32+d]
	}
}

// wide lacks (?s)loop.*check.*continue
//
//volley:kernel
func likeliest(it volley.Item, classes int, logits []float32, labels []int32) {
	scores, best := logits[it.X*classes:(it.X+1)*classes], 0
	for class, score := range scores {
		if score > scores[best] {
			best = class
		}
	}
	labels[it.X] = int32(best)
}

// avx2 has CMOVQ\w+ \w+, \w+; MOVL \w+, \(\w+\)
//
//volley:kernel
func peakOfEachKey(it volley.Item, starts []int32, keys []uint8, values, peaks []int32) {
	own := peaks[it.X*256:][:256]
	clear(own)
	for i := starts[it.X]; i < starts[it.X+1]; i++ {
		if v, key := values[i], keys[i]; v > own[key] {
			own[key] = v
		}
	}
}
