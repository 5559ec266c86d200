package sweep

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

// Each function has a kernel to itself, which is much faster than one that chooses.

//volley:kernel reduce=argmax
func exp(it volley.Item) float64 { return ulps(it, kernels.Exp) }

//volley:kernel reduce=argmax
func exp2(it volley.Item) float64 { return ulps(it, kernels.Exp2) }

//volley:kernel reduce=argmax
func expm1(it volley.Item) float64 { return ulps(it, kernels.Expm1) }

//volley:kernel reduce=argmax
func log(it volley.Item) float64 { return ulps(it, kernels.Log) }

//volley:kernel reduce=argmax
func log2(it volley.Item) float64 { return ulps(it, kernels.Log2) }

//volley:kernel reduce=argmax
func log10(it volley.Item) float64 { return ulps(it, kernels.Log10) }

//volley:kernel reduce=argmax
func log1p(it volley.Item) float64 { return ulps(it, kernels.Log1p) }

//volley:kernel reduce=argmax
func sin(it volley.Item) float64 { return ulps(it, kernels.Sin) }

//volley:kernel reduce=argmax
func cos(it volley.Item) float64 { return ulps(it, kernels.Cos) }

//volley:kernel reduce=argmax
func tan(it volley.Item) float64 { return ulps(it, kernels.Tan) }

//volley:kernel reduce=argmax
func asin(it volley.Item) float64 { return ulps(it, kernels.Asin) }

//volley:kernel reduce=argmax
func acos(it volley.Item) float64 { return ulps(it, kernels.Acos) }

//volley:kernel reduce=argmax
func atan(it volley.Item) float64 { return ulps(it, kernels.Atan) }

//volley:kernel reduce=argmax
func sinh(it volley.Item) float64 { return ulps(it, kernels.Sinh) }

//volley:kernel reduce=argmax
func cosh(it volley.Item) float64 { return ulps(it, kernels.Cosh) }

//volley:kernel reduce=argmax
func tanh(it volley.Item) float64 { return ulps(it, kernels.Tanh) }

//volley:kernel reduce=argmax
func asinh(it volley.Item) float64 { return ulps(it, kernels.Asinh) }

//volley:kernel reduce=argmax
func acosh(it volley.Item) float64 { return ulps(it, kernels.Acosh) }

//volley:kernel reduce=argmax
func atanh(it volley.Item) float64 { return ulps(it, kernels.Atanh) }

//volley:kernel reduce=argmax
func erf(it volley.Item) float64 { return ulps(it, kernels.Erf) }

//volley:kernel reduce=argmax
func erfc(it volley.Item) float64 { return ulps(it, kernels.Erfc) }

//volley:kernel reduce=argmax
func cbrt(it volley.Item) float64 { return ulps(it, kernels.Cbrt) }

//volley:kernel reduce=argmax
func sqrt(it volley.Item) float64 { return ulps(it, kernels.Sqrt) }

//volley:kernel reduce=argmax
func round(it volley.Item) float64 { return ulps(it, kernels.Round) }

//volley:kernel reduce=argmax
func sincosSin(it volley.Item) float64 { return ulps(it, kernels.SincosSin) }

//volley:kernel reduce=argmax
func sincosCos(it volley.Item) float64 { return ulps(it, kernels.SincosCos) }

//volley:kernel reduce=argmax
func pow(it volley.Item) float64 { return ulps(it, kernels.Pow) }

//volley:kernel reduce=argmax
func atan2(it volley.Item) float64 { return ulps(it, kernels.Atan2) }

//volley:kernel reduce=argmax
func hypot(it volley.Item) float64 { return ulps(it, kernels.Hypot) }
