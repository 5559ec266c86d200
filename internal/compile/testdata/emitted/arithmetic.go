package emitted

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley"
)

// Arithmetic and branches.

// avx512 has VMOVNTPS
// avx2 has PREFETCHT1
//
//volley:kernel
func add(it volley.Item, a, b, out []float32) {
	out[it.X] = a[it.X] + b[it.X]
}

// avx2 has VPMULLW
// avx2 lacks VPMULUDQ
//
//volley:kernel
func blend(it volley.Item, alpha, a, b, out []byte) {
	w := alpha[it.X]
	out[it.X] = byte((int(a[it.X])*int(w) + int(b[it.X])*int(255-w)) / 255)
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

// optimised lacks f64
// avx512 lacks VCMPP
//
//volley:kernel
func quantise(it volley.Item, in []float32, out []int8) {
	out[it.X] = int8(math.Max(-127, math.Min(127, math.Round(float64(in[it.X])))))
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

// avx512 lacks VPANDD
//
//volley:kernel
func level(it volley.Item, in []float32, out []int32) { out[it.X] = int32(min(max(in[it.X], 0), 255)) }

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

// avx512 has VDIVPD
//
//volley:kernel
func remainders(it volley.Item, a, b, out []int) {
	out[it.X] = a[it.X] % b[it.X]
}

// avx512 has VCVTUDQ2PS
// avx512 has VCVTTPS2UDQ
//
//volley:kernel
func scaleUnsigned(it volley.Item, by float32, counts []uint32) {
	counts[it.X] = uint32(float32(counts[it.X]) * by)
}

// avx512 has VPLZCNTD
// avx512 lacks VPLZCNTQ
// avx2 lacks BSR
//
//volley:kernel
func magnitudes(it volley.Item, samples []uint16, lengths []uint8) {
	lengths[it.X] = uint8(bits.Len(uint(samples[it.X])))
}

// wide lacks rem
//
//volley:kernel
func halveEven(it volley.Item, values []int) {
	if values[it.X]%2 == 0 {
		values[it.X] >>= 1
	}
}

// avx512 lacks VCMPPS \$0?2,|VCMPPS \$(18|0x12),
//
//volley:kernel
func roundedLevel(it volley.Item, x []float32, out []int32) {
	out[it.X] = int32(math.Round(math.Sqrt(math.Abs(float64(max(-1, min(x[it.X], 1))))) * 511))
}
