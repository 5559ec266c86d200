package emitted

import (
	"slices"

	"github.com/volley-hpc/volley"
)

// Loops within an item.

// avx2 has VINSERTF128
// avx512 has VPUNPCKHQDQ
//
//volley:kernel
func rowPerItem(it volley.Item, n int, a, x, out []float64) {
	var sum float64
	for k := range n {
		sum += a[it.X*n+k] * x[k]
	}
	out[it.X] = sum
}

// fast lacks check
//
//volley:kernel
func triangle(it volley.Item, n int, a, out []float32) {
	if it.X <= it.Y {
		out[it.Y*n+it.X] = a[it.Y*n+it.X] + a[it.X*n+it.Y]
	}
}

// What is computed before a loop is still there when an item resumes in its slot.
//
// avx2 has gang 1x1
//
//volley:kernel
func keptRows(it volley.Item, starts []int, seeds, data, out []uint32, lo, hi int) {
	first, end, seed := starts[it.X], starts[it.X+1], seeds[it.X]
	keep, left, right := first >= lo && end <= hi, seed<<5, seed>>27
	hash := left + right*3
	for k := first; k < end; k++ {
		hash = hash*31 + data[k]
	}
	if keep {
		out[it.X] = hash + (left | right)
	}
}

// wide has store
//
//volley:kernel
func nestedStores(it volley.Item, src []float32, dst [][2]float32) {
	if v := src[it.X]; v <= 0 {
		dst[it.X][0] = 0
	} else if v > 1 {
		dst[it.X][1], dst[it.X][0] = 0, 1
	} else {
		dst[it.X][0] = v
	}
}

// The last loop runs along each item's row.
//
// avx512 has VINSERTF32X4
// avx512 has VMOVDQU32 Z
// avx512 lacks VEXTRACTF32X4
//
//volley:kernel
func normalise(it volley.Item, n int, in, out []float32) {
	var sum float32
	for k := range n {
		sum += in[it.X*n+k]
	}
	for k := range n {
		out[it.X*n+k] = in[it.X*n+k] / sum
	}
}

// avx512 has VFMADD231PD Z\d+, Z\d+, K
//
//volley:kernel
func compound(it volley.Item, years []int, rate, out []float64) {
	value, r := 1.0, rate[it.X]
	for range years[it.X] {
		value += value * r
	}
	out[it.X] = value
}

// Odd rows are as usual as even ones.
//
// fast has if
//
//volley:kernel
func oddRows(it volley.Item, w int, in, out []float32) {
	i := it.Y*w + it.X
	if it.Y%2 == 0 {
		return
	}
	out[i] = in[i]*in[i+1] + in[i+2]*in[i+3]
}

// wide has check retry
//
//volley:kernel
func longestRun(it volley.Item, n int, in []int8, out []int) {
	run := 0
	for k := range n {
		run = max(run+int(in[it.X+k]), 0)
	}
	out[it.X] = run
}

// wide has (?s)loop.*within.*continue
//
//volley:kernel
func bisect(it volley.Item, sorted, keys []int32) {
	lo, hi := 0, len(sorted)
	for lo < hi {
		if mid := (lo + hi) / 2; sorted[mid] < keys[it.X] {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	keys[it.X] = int32(lo)
}

// fast lacks check
// fast has safe
//
//volley:kernel
func span(it volley.Item, n int, in, out []uint8) {
	k := 0
	for k < n && in[it.X+k] != 0 {
		k++
	}
	out[it.X] = uint8(k)
}

// wide has loop L\d+ \((v\d+ \w+, ){2}v\d+ f32\)
//
//volley:kernel
func twoLoops(it volley.Item, dim int, rows, query, out []float32) {
	var dot, norm float32
	for k := range dim {
		dot += rows[it.X*dim+k] * query[k]
	}
	for k := range dim {
		norm += rows[it.X*dim+k] * rows[it.X*dim+k]
	}
	out[it.X] = dot / norm
}

// wide lacks (?s)loop.*load buf1
//
//volley:kernel
func runningSum(it volley.Item, n int, in, out []float32) {
	for k := 1; k < n; k++ {
		out[it.X*n+k] = out[it.X*n+k-1] + in[it.X*n+k]
	}
}

// avx512 has VPADDB .*Z\d+
//
//volley:kernel
func limitInMemory(it volley.Item, ends []int32, text, out []byte) {
	for i := ends[it.X]; i < ends[it.X+1]; i++ {
		out[i] = text[i] + 32
	}
}

// avx512 has gang 1x1
// avx512 has VFMADD\d+PS .*Z\d+
//
//volley:kernel
func checksAfterAWrite(it volley.Item, dim int, ends, ids []int32, weights, table, out []float32) {
	clear(out[it.X*dim:][:dim])
	for j := ends[it.X]; j < ends[it.X+1]; j++ {
		for k := range dim {
			out[it.X*dim+k] += weights[j] * table[int(ids[j])*dim+k]
		}
	}
}

type branching struct {
	limit       float32
	left, right int32
}

// wide lacks (?s)load.*load.*load.*load.*load.*load.*load.*load
// avx512 lacks gang 1x1
//
//volley:kernel
func descend(it volley.Item, nodes []branching, in, out []float32) {
	n, v := nodes[0], in[it.X]
	for n.left > 0 {
		if v < n.limit {
			n = nodes[n.left]
		} else {
			n = nodes[n.right]
		}
	}
	out[it.X] = n.limit
}

// staged has store buf1
// avx512 has gang (32|64)x1
// avx2 has gang (16|32)x1
//
//volley:kernel
func hadamard(it volley.Item, n int, rows []float32) {
	row := rows[it.X*n : (it.X+1)*n]
	for half := 1; half < n; half *= 2 {
		for start := 0; start < n; start += 2 * half {
			for j := start; j < start+half; j++ {
				row[j], row[j+half] = row[j]+row[j+half], row[j]-row[j+half]
			}
		}
	}
}

// avx512 has VFN?M(ADD|SUB)\d+PS
// avx2 lacks VFN?M(ADD|SUB)
//
//volley:kernel
func normalize(it volley.Item, total float32, x, y, z []float32) {
	x[it.X], y[it.X], z[it.X] = x[it.X]/total, y[it.X]/total, z[it.X]/total
}

// wide lacks min
//
//volley:kernel
func copyFromRest(it volley.Item, n int, from, to []float32) {
	copy(to[it.X*n:(it.X+1)*n], from[it.X*n:])
}

// avx512 lacks VGATHER
//
//volley:kernel
func sumBetweenEnds(it volley.Item, n int, rows, sums []float32) {
	var sum float32
	for j := it.X * n; j < (it.X+1)*n; j++ {
		sum += rows[j]
	}
	sums[it.X] = sum
}

// avx512 lacks lone [0-3]\n
//
//volley:kernel
func runningSums(it volley.Item, n int, values, sums []float32) {
	var sum float32
	for i := it.X * n; i < (it.X+1)*n; i++ {
		sum += values[i]
		sums[i] = sum
	}
}

// avx512 has VPCOMPRESSD
// avx2 has VPERMD
//
//volley:kernel
func keepPositive(it volley.Item, starts []int32, in, out []float32) {
	k := starts[it.X]
	for _, v := range in[k:starts[it.X+1]] {
		if v > 0 {
			out[k] = v
			k++
		}
	}
}

// avx512 has VPEXPANDD
//
//volley:kernel
func fillGaps(it volley.Item, starts []int32, present []bool, in, out []int32) {
	k := int(starts[it.X])
	for i := starts[it.X]; i < starts[it.X+1]; i++ {
		if present[i] {
			out[i] = in[k]
			k++
		}
	}
}

// avx512 has VALIGND \$8,
// avx2 has VPALIGNR
//
//volley:kernel
func raggedSums(it volley.Item, starts, in, out []int32) {
	var sum int32
	for i := starts[it.X]; i < starts[it.X+1]; i++ {
		sum += in[i]
		out[i] = sum
	}
}

// avx512 has gang 1x1
// avx512 has VMAXPS .*Z\d+
//
//volley:kernel
func rowPeak(it volley.Item, n int, in, out []float32) {
	var peak float32
	for _, v := range in[it.X*n:][:n] {
		if v > peak {
			peak = v
		}
	}
	out[it.X] = peak
}

// avx2 has BSR
//
//volley:kernel
func lastPositive(it volley.Item, n int, in, out []int32) {
	for i, v := range slices.Backward(in[it.X*n:][:n]) {
		if v > 0 {
			out[it.X] = int32(i)
			break
		}
	}
}

// avx2 has VPMOVMSKB
//
//volley:kernel
func pastSpaces(it volley.Item, starts []int32, text []byte, out []int32) {
	at := starts[it.X]
	for end := starts[it.X+1]; at < end && text[at] == ' '; {
		at++
	}
	out[it.X] = at
}
