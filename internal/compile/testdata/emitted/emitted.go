// Package emitted holds kernels, each under what its compiled forms must and must
// not hold: "STAGE has PATTERN" or "STAGE lacks PATTERN".
package emitted

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"sync/atomic"
	"unicode/utf8"

	"github.com/volley-hpc/volley"
)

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

// fast lacks check|if
// fast has load .* safe
// avx512 has VPSADBW
//
//volley:kernel reduce=sum
func words(it volley.Item, text []byte) int {
	if text[it.X] > ' ' && (it.X == 0 || text[it.X-1] <= ' ') {
		return 1
	}
	return 0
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

// optimised lacks loop
// fast lacks check|(min|max) v\d+ item.X
// avx2 has VPADDW
// avx512 lacks VPMULL[DQ]
//
//volley:kernel
func blur(it volley.Item, n int, in, out []byte) {
	weight, sum := [3]int{3, 10, 3}, 0
	for dy := range 3 {
		for dx := range 3 {
			sum += weight[dy] * weight[dx] * int(in[min(max(it.Y+dy-1, 0), n-1)*n+min(max(it.X+dx-1, 0), n-1)])
		}
	}
	out[it.Y*n+it.X] = byte(sum >> 8)
}

// fast lacks check|if|rem
//
//volley:kernel
func periodic(it volley.Item, n int32, u, next []float32) {
	if i := int32(it.X); i < n {
		next[i] = u[(i+1)%n] - u[(i+n-1)%n]
	}
}

// A check under a uniform condition is assumed only where that holds.
//
// fast lacks check
// interior has select
//
//volley:kernel
func optionalBias(it volley.Item, biased bool, x, bias, out []float32) {
	v := x[it.X]
	if biased {
		v += bias[it.X]
	}
	out[it.X] = v
}

// fast lacks check
//
//volley:kernel
func pairs(it volley.Item, n int, x, out []float32) {
	var sum float32
	for k := 0; k < n; k += 2 {
		sum += x[k] * x[k+1]
	}
	out[it.X] = sum
}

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

// avx512 has VPTERNLOGD
// avx512 lacks VPMULLQ
//
//volley:kernel
func mix(it volley.Item, key uint32, x []uint32) {
	p := uint64(x[it.X]) * 0xd2511f53
	x[it.X] = uint32(p>>32) ^ uint32(p) ^ key
}

// avx2 has VSHUFPS
// avx2 has gang (8|16|32)x1
//
//volley:kernel
func swapParts(it volley.Item, in, out []complex64) {
	out[it.X] = complex(imag(in[it.X]), real(in[it.X]))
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

// fast lacks check
//
//volley:kernel
func triangle(it volley.Item, n int, a, out []float32) {
	if it.X <= it.Y {
		out[it.Y*n+it.X] = a[it.Y*n+it.X] + a[it.X*n+it.Y]
	}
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

// avx512 has VMOVNTPS
// avx2 has PREFETCHT1
//
//volley:kernel
func add(it volley.Item, a, b, out []float32) {
	out[it.X] = a[it.X] + b[it.X]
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

// wide lacks check site
// avx2 has VPSHUFB
// avx512vnni has VPERMT2B
//
//volley:kernel
func translate(it volley.Item, table, in, out []byte) {
	out[it.X] = table[in[it.X]]
}

// wide lacks check site|floattoint v
// wide has check retry
// avx512 has VPERMT2D
//
//volley:kernel
func stretch(it volley.Item, scale float32, in, out []byte) {
	from := 4 * int(float32(it.X)*scale)
	for c := range 4 {
		out[4*it.X+c] = in[from+c]
	}
}

// wide lacks if
// wide lacks (?s)store.*load
//
//volley:kernel
func bounce(it volley.Item, all []struct{ x, speed float32 }) {
	p := &all[it.X]
	p.x += p.speed
	if p.x < 0 {
		p.x = -p.x
	}
}

// avx2 has VPMULLW
// avx2 lacks VPMULUDQ
//
//volley:kernel
func blend(it volley.Item, alpha, a, b, out []byte) {
	w := alpha[it.X]
	out[it.X] = byte((int(a[it.X])*int(w) + int(b[it.X])*int(255-w)) / 255)
}

// avx2 lacks VDIVP
// avx512 has VPROLD
// avx512vnni has VPOPCNTD
//
//volley:kernel
func shard(it volley.Item, shards uint32, keys, out []uint32) {
	out[it.X] = (bits.RotateLeft32(keys[it.X], 5) + uint32(bits.OnesCount32(keys[it.X]))) % shards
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

// avx2 has VPSHUFB
// avx2 lacks VPSLLD
//
//volley:kernel
func bigEndian(it volley.Item, dst []uint32, src []byte) {
	dst[it.X] = binary.BigEndian.Uint32(src[4*it.X:])
}

// avx2 has BSWAPQ
//
//volley:kernel
func checksum(it volley.Item, starts []int, text []byte, sums []uint64) {
	var sum uint64
	for at, end := starts[it.X], starts[it.X+1]; at < end; at += 8 {
		sum = sum*31 + binary.BigEndian.Uint64(text[at:])
	}
	sums[it.X] = sum
}

// avx512 has VPSHUFB
//
//volley:kernel
func mirror(it volley.Item, dst, src []byte) {
	dst[it.X] = src[len(src)-1-it.X]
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

// Two indexes are one apart, though only one is known to be strided.
//
// avx2 has gang
//
//volley:kernel
func disguisedStride(it volley.Item, k int, dst, src []float32) {
	dst[2*it.X+1] = -src[it.X]
	dst[it.X*(2+k)+it.X*-k] = src[it.X]
}

// avx2 has VPACKUSWB
// wide has within arg0 -16384 16384
// wide lacks select
//
//volley:kernel
func brighten(it volley.Item, delta int, in, out []byte) {
	v := int(in[it.X]) + delta
	if v < 0 {
		v = 0
	} else if v > 255 {
		v = 255
	}
	out[it.X] = byte(v)
}

// avx512 has VPCMPUB
//
//volley:kernel
func threshold(it volley.Item, level int, in, out []byte) {
	if out[it.X] = 0; int(in[it.X]) > level {
		out[it.X] = 255
	}
}

// fast lacks check
// avx2 has VPMOVZXBD
// avx512 has VPMOVZXBD
//
//volley:kernel
func boxSum(it volley.Item, n, radius int, in []byte, out []float32) {
	sum := 0
	for dy := -radius; dy <= radius; dy++ {
		for dx := range radius {
			sum += int(in[min(max(it.Y+dy, 0), n-1)*n+it.X+dx])
		}
	}
	out[it.Y*n+it.X] = float32(sum)
}

// optimised lacks f64
// avx512 lacks VCMPP
//
//volley:kernel
func quantise(it volley.Item, in []float32, out []int8) {
	out[it.X] = int8(math.Max(-127, math.Min(127, math.Round(float64(in[it.X])))))
}

// fast lacks check
// avx2 has VBROADCASTI128
//
//volley:kernel
func nibbles(it volley.Item, packed, out []byte) {
	out[it.X] = packed[it.X/2] >> (4 * (it.X % 2)) & 15
}

// fast lacks check
// avx2 has MULXQ
//
//volley:kernel
func addBias(it volley.Item, channels int, bias, out []float32) {
	out[it.X] += bias[it.X%channels]
}

// fast lacks check|div|rem
//
//volley:kernel
func rowAbove(it volley.Item, w int, in, out []float32) {
	y, x := it.X/w, it.X%w
	out[it.X] = in[(y+1)*w+x]
}

// avx512 has VEXTRACTF32X4 \$3
// avx2 has VEXTRACTF128
//
//volley:kernel
func transposed(it volley.Item, n int, in, out []float32) {
	out[it.X*n+it.Y] = in[it.Y*n+it.X]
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

// The guess that the offset is small removes the upper limit, for active lanes alone.
//
// fast lacks load buf2 .* safe
//
//volley:kernel
func clampedLookup(it volley.Item, key []uint8, offsets []int, table, out []float32) {
	if offset := offsets[it.Size().Y]; key[it.X] > 9 {
		out[it.X] = table[min(max(int(key[it.X])+offset, 0), 65535)]
	}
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

// No store is masked.
//
// wide lacks if
//
//volley:kernel
func earlyReturn(it volley.Item, in []float32, out [][2]float32) {
	v := in[it.X]
	if v < 0 {
		out[it.X] = [2]float32{}
		return
	}
	out[it.X] = [2]float32{v, 2 * v}
}

// wide lacks div
//
//volley:kernel
func toUnit(it volley.Item, in []uint8, out []float32) { out[it.X] = float32(in[it.X]) / 255 }

// avx2 has VPERMD
//
//volley:kernel
func cases(it volley.Item, weights [8]float32, in []uint32, out []float32) {
	out[it.X] = weights[in[it.X]&7]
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

// avx2 has VDIVPD
//
//volley:kernel
func divisor(it volley.Item, a, b []int) {
	p, q := a[it.X], b[it.X]
	for q != 0 {
		p, q = q, p%q
	}
	a[it.X] = p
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

// optimised lacks loop
//
//volley:kernel
func median(it volley.Item, in [][9]uint8, out []uint8) {
	v := in[it.X]
	for i := 1; i < len(v); i++ {
		for j := i; j > 0 && v[j] < v[j-1]; j-- {
			v[j], v[j-1] = v[j-1], v[j]
		}
	}
	out[it.X] = v[4]
}

// optimised lacks loop
//
//volley:kernel
func smear(it volley.Item, v []uint32) {
	for s := 1; s < 32; s *= 2 {
		v[it.X] |= v[it.X] >> s
	}
}

// wide lacks loop
//
//volley:kernel
func window(it volley.Item, in, out []float32) {
	var sum float32
	for k := max(it.X-2, 0); k <= min(it.X+2, len(in)-1); k++ {
		sum += in[k]
	}
	out[it.X] = sum
}

// fast lacks and
//
//volley:kernel
func ring(it volley.Item, mask int, in, out []float32) { out[it.X] = in[(it.X+1)&mask] }

// wide lacks (?s)loop.*load.*load
//
//volley:kernel
func placeOfGreatest(it volley.Item, w, h int, in []float32, out []int) {
	best := 0
	for k := range h {
		if in[k*w+it.X] > in[best*w+it.X] {
			best = k
		}
	}
	out[it.X] = best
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

// avx512 has VPBLENDMD
//
//volley:kernel
func triples(it volley.Item, in []int32, out []int32) {
	out[it.X] = in[3*it.X]*in[3*it.X+1] + in[3*it.X+2]
}

// avx512 lacks VPANDD
//
//volley:kernel
func level(it volley.Item, in []float32, out []int32) { out[it.X] = int32(min(max(in[it.X], 0), 255)) }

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

// avx512 has VINSERT[IF]32X4
// avx512 has PREFETCH
//
//volley:kernel
func hashString(it volley.Item, offsets []int32, text []byte, out []uint32) {
	hash := uint32(2166136261)
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		hash = (hash ^ uint32(c)) * 16777619
	}
	out[it.X] = hash
}

// avx512 has VINSERT[IF]32X4
//
//volley:kernel
func chosenPoint(it volley.Item, chosen []int32, points [][3]float32, out []float32) {
	p := points[chosen[it.X]&0xffff]
	out[it.X] = float32(math.Sqrt(float64(p[0]*p[0] + p[1]*p[1] + p[2]*p[2])))
}

// avx2 has VINSERTPS
//
//volley:kernel
func firstColumn(it volley.Item, n int, in, out []float32) {
	v := in[it.X*n]
	out[it.X] = float32(math.Sqrt(float64(v*v+1))) / (v + 2)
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

// avx512 has VPTERNLOGD
// avx512 lacks VPAND
//
//volley:kernel
func majority(it volley.Item, a, b, c, out []uint32) {
	x, y, z := a[it.X], b[it.X], c[it.X]
	out[it.X] = x&y ^ x&z ^ y&z
}

// avx512 has VPSHUFB
// avx512 lacks VPSRLD
//
//volley:kernel
func putBigEndian(it volley.Item, in []uint32, out []byte) {
	binary.BigEndian.PutUint32(out[4*it.X:], in[it.X]*7)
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

// optimised lacks (?s)loop.*check.*check
//
//volley:kernel
func xorWords(it volley.Item, offsets []int, text []byte, out []uint32) {
	var sum uint32
	for b := text[offsets[it.X]:]; len(b) >= 8; b = b[8:] {
		sum ^= binary.LittleEndian.Uint32(b) + binary.LittleEndian.Uint32(b[4:])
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

// wide lacks (?s)loop.*check
//
//volley:kernel
func stepsOfFour(it volley.Item, w int, pixels, out []uint8) {
	row, at := pixels[it.X*w*4:][:w*4], 0
	for i := 0; i < len(row); i += 4 {
		out[it.X*w+at] = row[i]/2 + row[i+1]/2
		at++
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

// avx512 has gang 1x1
//
//volley:kernel
func decodes(it volley.Item, offsets []int32, text []byte, valid []bool) {
	valid[it.X] = utf8.Valid(text[offsets[it.X]:offsets[it.X+1]])
}

// avx512 has gang 1x1
// avx512 has VFMADD\d+PS .*Z\d+
//
//volley:kernel
func filterRow(it volley.Item, w int, taps, in, out []float32) {
	from, to := in[it.X*(w+len(taps)):][:w+len(taps)], out[it.X*w:][:w]
	for x := range to {
		var sum float32
		for d, tap := range taps {
			sum += tap * from[x+d]
		}
		to[x] = sum
	}
}

// wide lacks (?s)store.*load
//
//volley:kernel
func twoOutputs(it volley.Item, in, sums, gaps []float32) {
	sums[it.X] = in[it.X] + in[it.X+1]
	gaps[it.X] = in[it.X] - in[it.X+1]
}

// optimised lacks fma|xor
//
//volley:kernel
func unitFactors(it volley.Item, in, out []float32, flags, last []bool) {
	var sum float32
	for k, sign := range [2]float32{1, -1} {
		sum += sign * in[it.X+k]
	}
	flag := last[it.X]
	if flags[it.X] != flag {
		flag = flags[it.X]
	}
	out[it.X], last[it.X] = sum, flag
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

// avx512 has VPTESTMD
// avx512 lacks VPSRLD
//
//volley:kernel
func bitTest(it volley.Item, flags []uint32, in, out []float32) {
	v := in[it.X]
	if flags[it.X]>>9&1 == 1 {
		v = -v
	}
	out[it.X] = v
}

// avx512 has gang 64x1
//
//volley:kernel
func bitPlanes(it volley.Item, n int, samples []uint16, planes []byte) {
	for bit := range 16 {
		var b byte
		for k := range 4 {
			b |= byte(samples[4*it.X+k]>>bit&1) << k
		}
		planes[bit*n+it.X] = b
	}
}

// avx512 has gang 1x1
//
//volley:kernel
func keepLetters(it volley.Item, offsets []int32, text, out []byte) {
	n := offsets[it.X]
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		if c >= 'a' && c <= 'z' {
			out[n] = c
			n++
		}
	}
}

// avx512 has gang 1x1
// avx512 has KMOVD K\d, [A-JL-Z]\w+
//
//volley:kernel
func signBits(it volley.Item, in []float32, out []uint64) {
	var bits uint64
	for i, v := range in[it.X*64:][:64] {
		if v > 0 {
			bits |= 1 << i
		}
	}
	out[it.X] = bits
}

// avx512 has gang 64x1
//
//volley:kernel
func bitForEachItem(it volley.Item, in []float32, out []uint64) {
	if in[it.X] > 0 {
		out[it.X/64] |= 1 << (it.X % 64)
	}
}

// avx2 has gang 1x1
// avx2 has VPMOVMSKB
//
//volley:kernel
func commonPrefix(it volley.Item, n int, a, b []byte, out []int) {
	x, y, i := a[it.X*n:][:n], b[it.X*n:][:n], 0
	for i < n && x[i] == y[i] {
		i++
	}
	out[it.X] = i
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

// fast lacks loop
//
//volley:kernel
func roundsBySwitch(it volley.Item, words [][4]uint32, out []uint32) {
	a, b := words[it.X][0], words[it.X][1]
	for i := range 64 {
		var f uint32
		var g int
		switch i / 16 {
		case 0:
			f, g = a&b|^a&7, i
		case 1:
			f, g = b&a|^b&9, 5*i+1
		case 2:
			f, g = a^b^11, 3*i+5
		default:
			f, g = a^(b|13), 7*i
		}
		a, b = b, b+bits.RotateLeft32(a+f+words[it.X][g%4], g%32)
	}
	out[it.X] = b
}

// avx512 lacks VPCMPQ
//
//volley:kernel
func sumOfOthers(it volley.Item, x, out []float32) {
	var sum float32
	for j, v := range x {
		if j != it.X {
			sum += v * x[it.X]
		}
	}
	out[it.X] = sum
}

// avx512vnni has VPERMT2B|VPERMB
// avx512vnni lacks VPCMPUB
//
//volley:kernel
func letterValues(it volley.Item, text []byte, values []int8) {
	value := -1
	switch c := text[it.X]; {
	case 'A' <= c && c <= 'Z':
		value = int(c - 'A')
	case 'a' <= c && c <= 'z':
		value = int(c-'a') + 26
	case '0' <= c && c <= '9':
		value = int(c-'0') + 52
	}
	values[it.X] = int8(value)
}

// avx512 has gang 64x1
// avx512 has VPSLLW
//
//volley:kernel
func packTwoBits(it volley.Item, codes []byte, words []uint32) {
	var word uint32
	for _, c := range codes[16*it.X : 16*it.X+16] {
		word = word<<2 | uint32(c&3)
	}
	words[it.X] = word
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

// wide has (?s)load buf1 .*load buf1 .*select
// avx512 has gang (32|64)x1
//
//volley:kernel
func upwind(it volley.Item, wind, u, next []float32) {
	from := it.X
	if wind[it.X] < 0 {
		from += 2
	}
	next[it.X] = u[from]
}

// avx512 has gang 1x1
// avx512 has VPCMPU?B
// avx2 has VPMOVMSKB
//
//volley:kernel
func thirdField(it volley.Item, offsets []int32, text []byte, starts []int32) {
	line, at := text[offsets[it.X]:offsets[it.X+1]], 0
	for tabs := 0; at < len(line) && tabs < 2; at++ {
		if line[at] == '\t' {
			tabs++
		}
	}
	starts[it.X] = int32(at)
}

// avx512 has VALIGND
// avx2 has VPALIGNR
//
//volley:kernel
func limitedFlux(it volley.Item, u, next []float64) {
	flux := func(i int) float64 { return u[i] * u[i+1] / (1 + u[i]*u[i] + math.Abs(u[i+1])) }
	next[it.X] = flux(it.X+1) - flux(it.X)
}

// avx512 has VPERMT2D
// avx2 has VPERMD
//
//volley:kernel
func weighByKind(it volley.Item, kinds []int32, weights, x []float32) {
	x[it.X] *= weights[kinds[it.X]]
}

// avx512 has VPSHUFB
//
//volley:kernel
func fiveBytes(it volley.Item, records []byte, out []uint16) {
	r := records[5*it.X : 5*it.X+5]
	out[it.X] = uint16(r[0]) + uint16(r[1]) + uint16(r[2]) + uint16(r[3]) + uint16(r[4])
}

// avx512 has VFN?M(ADD|SUB)\d+PS
// avx2 lacks VFN?M(ADD|SUB)
//
//volley:kernel
func normalize(it volley.Item, total float32, x, y, z []float32) {
	x[it.X], y[it.X], z[it.X] = x[it.X]/total, y[it.X]/total, z[it.X]/total
}

// avx512 has VDIVPD
//
//volley:kernel
func remainders(it volley.Item, a, b, out []int) {
	out[it.X] = a[it.X] % b[it.X]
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

// avx512 has VCVTUDQ2PS
// avx512 has VCVTTPS2UDQ
//
//volley:kernel
func scaleUnsigned(it volley.Item, by float32, counts []uint32) {
	counts[it.X] = uint32(float32(counts[it.X]) * by)
}

// avx512 has VPMAXUD
//
//volley:kernel
func pick(it volley.Item, at []int32, from, to []float32) {
	to[it.X] = from[at[it.X]]
}

// avx512 has VPLZCNTD
// avx512 lacks VPLZCNTQ
// avx2 lacks BSR
//
//volley:kernel
func magnitudes(it volley.Item, samples []uint16, lengths []uint8) {
	lengths[it.X] = uint8(bits.Len(uint(samples[it.X])))
}

// wide lacks sqrt
// avx512 has VPERMT2D
//
//volley:kernel
func toLinear(it volley.Item, gamma float64, levels []uint8, light []float32) {
	light[it.X] = float32(math.Pow(math.Sqrt(float64(levels[it.X])/255), gamma))
}

// wide has within \w+ 0 1072693248
// avx512 has VMOVUPS 448\(([A-Z]{2}|R[89]|R1[0-3])\)
//
//volley:kernel
func rotatedSum(it volley.Item, offsets []int32, text []byte, sums []int32) {
	word, sum := text[offsets[it.X]:offsets[it.X+1]], int32(0)
	for i := range word {
		sum = 31*sum + int32(word[(i+4)%len(word)])
	}
	sums[it.X] = sum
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

// wide lacks rem
//
//volley:kernel
func halveEven(it volley.Item, values []int) {
	if values[it.X]%2 == 0 {
		values[it.X] >>= 1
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

// wide lacks (?s)store.*load
//
//volley:kernel
func transposeBlocks(it volley.Item, blocks, turned []float32) {
	for row := range 8 {
		for column := range 8 {
			turned[it.X*64+column*8+row] = blocks[it.X*64+row*8+column]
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

// cases has (?s)eq arg0 1.*eq arg0 3.*mul item.X 3
// cases lacks loop
//
//volley:kernel
func meanOfChannels(it volley.Item, channels int, pixels, grey []uint8) {
	sum := 0
	for _, level := range pixels[it.X*channels : (it.X+1)*channels] {
		sum += int(level)
	}
	grey[it.X] = uint8(sum / channels)
}

type listing struct {
	id   int64
	open bool
	name [7]byte
}

// wide lacks i8 = load
//
//volley:kernel
func pickListings(it volley.Item, places []int32, listings, picked []listing) {
	picked[it.X] = listings[places[it.X]]
}

// alone has (?s)loop.*min.*loop[^m]*store.*loop.*min
// avx512 has gang 1x1
//
//volley:kernel
func smoothRow(it volley.Item, width int, pixels, smooth []float32) {
	row := pixels[it.X*width : (it.X+1)*width]
	for x := range width {
		smooth[it.X*width+x] = row[max(x-1, 0)] + row[x] + row[min(x+1, width-1)]
	}
}

// wide lacks bool = or
//
//volley:kernel
func darkestNear(it volley.Item, width, height, radius int, src, dst []uint8) {
	darkest := uint8(255)
	for y := max(it.Y-radius, 0); y <= min(it.Y+radius, height-1); y++ {
		for x := max(it.X-radius, 0); x <= min(it.X+radius, width-1); x++ {
			darkest = min(darkest, src[y*width+x])
		}
	}
	dst[it.Y*width+it.X] = darkest
}

// avx512 lacks VCMPPS \$0?2,|VCMPPS \$(18|0x12),
//
//volley:kernel
func roundedLevel(it volley.Item, x []float32, out []int32) {
	out[it.X] = int32(math.Round(math.Sqrt(math.Abs(float64(max(-1, min(x[it.X], 1))))) * 511))
}

// avx512 has rivals 1
// avx512 has PREFETCHT1 2048\(\w+\)\(\w+\*1\)
//
//volley:kernel
func taggedField(it volley.Item, offsets []int32, frames []byte, out []uint8) {
	frame := frames[offsets[it.X]:offsets[it.X+1]]
	for range 4 {
		if len(frame) < 2 || frame[0] == 0 {
			return
		}
		out[it.X], frame = frame[1], frame[min(int(frame[0]), len(frame)):]
	}
}

// fast lacks check site
// interior has = div
// cases has eq arg3 2
//
//volley:kernel
func paddedFilter(it volley.Item, width, height, size, stride, pad int, pixels, weights, out []float32) {
	var sum float32
	for dy := range size {
		for dx := range size {
			if x, y := it.X*stride+dx-pad, it.Y*stride+dy-pad; x >= 0 && x < width && y >= 0 && y < height {
				sum += pixels[y*width+x] * weights[dy*size+dx]
			}
		}
	}
	out[it.Y*it.Size().X+it.X] = sum
}

// fast has remu
//
//volley:kernel
func innerCells(it volley.Item, width int, cells, out []float32) {
	out[it.X] = cells[(it.X/(width-2)+1)*width+it.X%(width-2)+1]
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

// optimised lacks (?s)loop.*loop|load buf[3-9]
// fast lacks (?s)check.*check.*check
//
//volley:kernel
func methodOf(it volley.Item, starts []int32, text []byte, isGet []bool) {
	method, _, _ := bytes.Cut(text[starts[it.X]:starts[it.X+1]], []byte(" "))
	isGet[it.X] = string(method) == "GET"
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
