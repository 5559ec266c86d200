package vmath

import "github.com/volley-hpc/volley/internal/elementary"

// Float is float32, float64 and the types made from them.
type Float interface{ ~float32 | ~float64 }

// Exp returns e^x.
func Exp[T Float](x T) T { return elementary.Exp(x) }

// Exp2 returns 2^x.
func Exp2[T Float](x T) T { return elementary.Exp2(x) }

// Expm1 returns e^x - 1, accurately even when x is near 0.
func Expm1[T Float](x T) T { return elementary.Expm1(x) }

// Log returns the natural logarithm of x.
func Log[T Float](x T) T { return elementary.Log(x) }

// Log2 returns the binary logarithm of x.
func Log2[T Float](x T) T { return elementary.Log2(x) }

// Log10 returns the decimal logarithm of x.
func Log10[T Float](x T) T { return elementary.Log10(x) }

// Log1p returns the natural logarithm of 1+x, accurately even when x is near 0.
func Log1p[T Float](x T) T { return elementary.Log1p(x) }

// Pow returns x^y.
func Pow[T Float](x, y T) T { return elementary.Pow(x, y) }

// Sin returns the sine of x radians. Like [Cos] and [Tan], it is accurate for any x,
// but slower beyond 2^16 in float32 and 2^32 in float64.
func Sin[T Float](x T) T { return elementary.Sin(x) }

// Cos returns the cosine of x radians.
func Cos[T Float](x T) T { return elementary.Cos(x) }

// Sincos returns the sine and cosine of x radians, for less than the cost of both.
// The sine may differ in its last place from that of [Sin].
func Sincos[T Float](x T) (sin, cos T) { return elementary.Sincos(x) }

// Tan returns the tangent of x radians.
func Tan[T Float](x T) T { return elementary.Tan(x) }

// Asin returns the arcsine of x, in radians.
func Asin[T Float](x T) T { return elementary.Asin(x) }

// Acos returns the arccosine of x, in radians.
func Acos[T Float](x T) T { return elementary.Acos(x) }

// Atan returns the arctangent of x, in radians.
func Atan[T Float](x T) T { return elementary.Atan(x) }

// Atan2 returns the angle of the point (x, y), from -π to π.
func Atan2[T Float](y, x T) T { return elementary.Atan2(y, x) }

// Sinh returns the hyperbolic sine of x.
func Sinh[T Float](x T) T { return elementary.Sinh(x) }

// Cosh returns the hyperbolic cosine of x.
func Cosh[T Float](x T) T { return elementary.Cosh(x) }

// Tanh returns the hyperbolic tangent of x.
func Tanh[T Float](x T) T { return elementary.Tanh(x) }

// Asinh returns the inverse hyperbolic sine of x.
func Asinh[T Float](x T) T { return elementary.Asinh(x) }

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh[T Float](x T) T { return elementary.Acosh(x) }

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh[T Float](x T) T { return elementary.Atanh(x) }

// Erf returns the error function of x.
func Erf[T Float](x T) T { return elementary.Erf(x) }

// Erfc returns 1 - Erf(x), accurately even when x is large.
func Erfc[T Float](x T) T { return elementary.Erfc(x) }

// Cbrt returns the cube root of x.
func Cbrt[T Float](x T) T { return elementary.Cbrt(x) }

// Hypot returns √(x² + y²), without needless overflow or underflow.
func Hypot[T Float](x, y T) T { return elementary.Hypot(x, y) }

// RsqrtApprox returns 1/√x to 21 bits or more, faster than a root and a division.
// The last bits differ between devices. The result is unspecified unless x is
// positive, finite and not subnormal.
func RsqrtApprox[T ~float32](x T) T { return T(elementary.RsqrtApprox(float32(x))) }
