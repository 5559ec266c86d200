package emitted

import (
	"github.com/volley-hpc/volley"
)

// Products, and sums of them.

// optimised has accumulate fma
// fast lacks check
// avx512 has gang 64x1
// avx2 has VFMADD231PS
//
//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

// avx2 has VPMADDWD
// avx512 lacks VPMULLD
// avx512vnni has VPDPBUSD
// brief has NOSPLIT, \$0-24
//
//volley:kernel reduce=sum
func dotInt8(it volley.Item, x, y []int8) int32 {
	return int32(x[it.X]) * int32(y[it.X])
}

// fast lacks check
// avx512 has gang 64x6
// avx2 has gang 16x6
// avx2 has MOVQ \w+, 184\(\w+\)
//
//volley:kernel
func matmul(it volley.Item, n int, a, b, c []float32) {
	var sum float32
	for k := range n {
		sum += a[it.Y*n+k] * b[k*n+it.X]
	}
	c[it.Y*n+it.X] = sum
}

// avx512 has gang 64x6
// avx2 has gang 16x6
// avx2 has MOVQ \w+, 184\(\w+\)
//
//volley:kernel
func productWithTranspose(it volley.Item, n int, a, b, c []float32) {
	var sum float32
	for k := range n {
		sum += a[it.Y*n+k] * b[it.X*n+k]
	}
	c[it.Y*n+it.X] = sum
}

// wide lacks (?s)(store|accumulate).*continue
// avx2 has MOVQ \w+, 184\(\w+\)
//
//volley:kernel
func addProduct(it volley.Item, n int, a, b, c []float32) {
	for k := range n {
		c[it.Y*n+it.X] += a[it.Y*n+k] * b[k*n+it.X]
	}
}

// avx512 has gang 1x1
//
//volley:kernel
func spmv(it volley.Item, row, col []int32, val, x, out []float32) {
	var sum float32
	for k := row[it.X]; k < row[it.X+1]; k++ {
		sum += val[k] * x[col[k]]
	}
	out[it.X] = sum
}

// avx2 has gang 1x1
// avx2 has VPMADDWD
// avx512vnni has VPDPBUSD
//
//volley:kernel
func scoreRows(it volley.Item, n int, query, rows []int8, out []int32) {
	var sum int32
	for k, v := range rows[it.X*n : (it.X+1)*n] {
		sum += int32(v) * int32(query[k])
	}
	out[it.X] = sum
}

// avx2 has (?s)(VFMADD231SS.*){5}
// wide lacks (?s)check site.*check site
//
//volley:kernel
func sparseRow(it volley.Item, row, col []int32, val, x, out []float32) {
	var sum float32
	for k := row[it.X]; k < row[it.X+1]; k++ {
		sum += val[k] * x[col[k]]
	}
	out[it.X] = sum
}

// wide lacks (?s)store.*continue
//
//volley:kernel
func productInPlace(it volley.Item, n int, a, b, c []float32) {
	c[it.Y*n+it.X] = 0
	for k := range n {
		c[it.Y*n+it.X] += a[it.Y*n+k] * b[k*n+it.X]
	}
}

// avx2 has VFN?M(ADD|SUB)\d+PD
//
//volley:kernel
func complexProduct(it volley.Item, a, b, out []complex64) { out[it.X] = a[it.X] * b[it.X] }

// avx512 has gang \d+x([2-9]|\d\d)
// avx512 has VINSERT[IF]32X4
//
//volley:kernel
func quarterTurn(it volley.Item, w, h int, in, out []uint32) { out[it.Y*h+it.X] = in[it.X*w+w-1-it.Y] }

var taps = [3]struct {
	at     int
	weight float32
}{{0, 0.25}, {1, 0.5}, {2, 0.25}}

// ClearFirst changes something else of that name.
func ClearFirst(taps []int) { taps[0] = 0 }

// fast lacks arg
// interior has arg
//
//volley:kernel
func tabled(it volley.Item, in, out []float32) {
	var sum float32
	for _, tap := range taps {
		sum += tap.weight * in[it.X+tap.at]
	}
	out[it.X] = sum
}

// avx512vnni has VPDPBUSD
// avx2 has VPMAXUB
// avx2 lacks VPABSW
//
//volley:kernel
func blockDistance(it volley.Item, a, b []uint8, out []int32) {
	var sum int32
	for k := range 8 {
		d := int32(a[8*it.X+k]) - int32(b[8*it.X+k])
		sum += max(d, -d)
	}
	out[it.X] = sum
}

// wide has loop L\d+ \((v\d+ \w+, ){4}v\d+ f32\)
//
//volley:kernel
func bestProduct(it volley.Item, dim, count int, rows, others, out []float32) {
	var best float32
	for j := range count {
		var sum float32
		for k := range dim {
			sum += rows[it.X*dim+k] * others[j*dim+k]
		}
		best = max(best, sum)
	}
	out[it.X] = best
}

// avx512vnni has VPDPBUSD
//
//volley:kernel
func squaredGaps(it volley.Item, a, b []uint8, out []int32) {
	var sum int32
	for k := range 8 {
		d := int32(a[8*it.X+k]) - int32(b[8*it.X+k])
		sum += d * d
	}
	out[it.X] = sum
}

// avx512 has rivals 1
//
//volley:kernel
func matrixTimesVector(it volley.Item, n int, a, x, y []float32) {
	var sum float32
	for k, v := range a[it.X*n : (it.X+1)*n] {
		sum += v * x[k]
	}
	y[it.X] = sum
}

// avx512 has PREFETCHT1
//
//volley:kernel
func sumPicked(it volley.Item, n, each int, table, picks, sums []int32) {
	sum := sums[it.X*n : (it.X+1)*n]
	for _, pick := range picks[it.X*each : (it.X+1)*each] {
		row := table[int(pick)*n:]
		for k := range sum {
			sum[k] += row[k]
		}
	}
}

// alone has (fma.*\n(.*(add|load).*\n)*.*){4}store
// avx512 has gang 1x1
//
//volley:kernel
func sparseTimesDense(it volley.Item, n int, starts, columns []int32, values, dense, out []float32) {
	for e := starts[it.X]; e < starts[it.X+1]; e++ {
		weight, row := values[e], dense[int(columns[e])*n:]
		for k := range n {
			out[it.X*n+k] += weight * row[k]
		}
	}
}
