package kernels

import (
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

//volley:kernel types=float32,float64
func apply[T vmath.Float](it volley.Item, f Function, x, y, out []T) {
	out[it.X] = Apply(f, x[it.X], y[it.X])
}

//volley:kernel types=float32,float64
func applyMath[T vmath.Float](it volley.Item, f Function, x, y, out []T) {
	out[it.X] = ApplyMath(f, x[it.X], y[it.X])
}

// converted is a number converted in every way.
type converted struct {
	Int8             int8
	Uint16           uint16
	Int32            int32
	Uint64           uint64
	Float32          float32
	Float64          float64
	Half             vmath.Float16
	BHalf            vmath.BFloat16
	FromHalf, Recast float32
}

//volley:kernel types=float32,float64,int64,uint32
func convert[T vmath.Number](it volley.Item, mode vmath.Rounding, in []T, out []converted) {
	x := in[it.X]
	single, whole := vmath.Convert[float32](x, mode), vmath.Convert[int32](x, mode)
	out[it.X] = converted{
		vmath.Convert[int8](x, mode), vmath.Convert[uint16](x, mode), whole, vmath.Convert[uint64](x, mode),
		single, vmath.Convert[float64](x, mode), vmath.ToFloat16(single), vmath.ToBFloat16(single),
		vmath.Float16(whole).Float32(), vmath.Reinterpret[float32](whole),
	}
}

//volley:kernel reduce=max
func rsqrtError(it volley.Item) float64 {
	x := math.Float32frombits(uint32(it.X))
	return math.Abs(float64(vmath.RsqrtApprox(x))*math.Sqrt(float64(x)) - 1)
}

//volley:kernel
func rareFunctions(it volley.Item, x []float64, out [][4]float64) {
	v := x[it.X]
	logGamma, _ := math.Lgamma(v)
	out[it.X] = [4]float64{math.Gamma(v), logGamma, math.Erfinv(1 / v), math.Pow10(int(v))}
}
