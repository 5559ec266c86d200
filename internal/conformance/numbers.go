package conformance

import (
	"math"

	"github.com/volley-hpc/volley"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

type float interface{ float32 | float64 }

const integerResults = 12

// integerOps stores each result in a plane of its own.
//
//volley:kernel types=int8,uint8,int16,uint16,int32,uint32,int64,uint64
func integerOps[T integer](it volley.Item, as, bs, out []T) {
	i, n := it.X, len(as)
	a, b := as[i], bs[i]
	out[i] = a + b
	out[n+i] = a - b
	out[2*n+i] = a * b
	if b != 0 {
		out[3*n+i] = a / b
		out[4*n+i] = a % b
	}
	if b >= 0 {
		out[5*n+i] = a << b
		out[6*n+i] = a >> b
	}
	out[7*n+i] = min(a, b)
	out[8*n+i] = max(a, b)
	out[9*n+i] = a / 7
	out[10*n+i] = a % 8
	out[11*n+i] = -a &^ b
}

const floatResults = 10

//volley:kernel types=float32,float64
func floatOps[T float](it volley.Item, as, bs, out []T) {
	i, n := it.X, len(as)
	a, b := as[i], bs[i]
	out[i] = a + b
	out[n+i] = a - b
	out[2*n+i] = a * b
	out[3*n+i] = a / b
	out[4*n+i] = min(a, b)
	out[5*n+i] = max(a, b)
	out[6*n+i] = -a
	out[7*n+i] = T(math.Sqrt(math.Abs(float64(a))))
	out[8*n+i] = a / as[i]
	if less := a < b; !less && a != b {
		out[9*n+i] = a*0 + 0
	}
}

const fusionResults = 8

// fusion stores four sums that fuse, then four that do not.
//
//volley:kernel
func fusion(it volley.Item, x, y, z float64, out []float64) {
	at := fusionResults * it.X
	sum, product := z, x*y
	sum += x * y
	out[at] = x*y + z
	out[at+1] = z + (x * y)
	out[at+2] = sum
	out[at+3] = -(-z - x*y)
	out[at+4] = float64(x*y) + z
	out[at+5] = product + z
	out[at+6] = x*y + z*1
	out[at+7] = z*1 + x*y
}

//volley:kernel types=float32,float64
func saturate[T float](it volley.Item, in []T, i8 []int8, u16 []uint16, i32 []int32, u32 []uint32, i64 []int64, u64 []uint64) {
	i := it.X
	v := in[i]
	i8[i], u16[i], i32[i], u32[i], i64[i], u64[i] = int8(v), uint16(v), int32(v), uint32(v), int64(v), uint64(v)
}
