// Package kernels calls vmath from kernels. Its launchers are generated when it is tested.
package kernels

import (
	"math"

	"github.com/volley-hpc/volley/vmath"
)

// A Function is one of vmath's, by number, so that a kernel can choose it.
type Function int

// The functions. Those from Pow on have two arguments.
const (
	Exp Function = iota
	Exp2
	Expm1
	Log
	Log2
	Log10
	Log1p
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
	Cbrt
	Sqrt
	Round
	SincosSin
	SincosCos
	Pow
	Atan2
	Hypot
	Functions // how many there are
)

func (f Function) String() string {
	return [Functions]string{
		"Exp", "Exp2", "Expm1", "Log", "Log2", "Log10", "Log1p", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh",
		"Tanh", "Asinh", "Acosh", "Atanh", "Erf", "Erfc", "Cbrt", "Sqrt", "Round", "SincosSin", "SincosCos", "Pow", "Atan2",
		"Hypot",
	}[f]
}

// Apply calls a function of package vmath.
func Apply[T vmath.Float](f Function, x, y T) T {
	switch f {
	case Exp:
		return vmath.Exp(x)
	case Exp2:
		return vmath.Exp2(x)
	case Expm1:
		return vmath.Expm1(x)
	case Log:
		return vmath.Log(x)
	case Log2:
		return vmath.Log2(x)
	case Log10:
		return vmath.Log10(x)
	case Log1p:
		return vmath.Log1p(x)
	case Sin:
		return vmath.Sin(x)
	case Cos:
		return vmath.Cos(x)
	case Tan:
		return vmath.Tan(x)
	case Asin:
		return vmath.Asin(x)
	case Acos:
		return vmath.Acos(x)
	case Atan:
		return vmath.Atan(x)
	case Sinh:
		return vmath.Sinh(x)
	case Cosh:
		return vmath.Cosh(x)
	case Tanh:
		return vmath.Tanh(x)
	case Asinh:
		return vmath.Asinh(x)
	case Acosh:
		return vmath.Acosh(x)
	case Atanh:
		return vmath.Atanh(x)
	case Erf:
		return vmath.Erf(x)
	case Erfc:
		return vmath.Erfc(x)
	case Cbrt:
		return vmath.Cbrt(x)
	case Sqrt:
		return vmath.Sqrt(x)
	case Round:
		return vmath.Round(x)
	case SincosSin, SincosCos:
		sin, cos := vmath.Sincos(x)
		if f == SincosSin {
			return sin
		}
		return cos
	case Pow:
		return vmath.Pow(x, y)
	case Atan2:
		return vmath.Atan2(x, y)
	case Hypot:
		return vmath.Hypot(x, y)
	}
	panic("unknown function")
}

// ApplyMath calls a function of package math.
func ApplyMath[T vmath.Float](f Function, x, y T) T {
	switch f {
	case Exp:
		return T(math.Exp(float64(x)))
	case Exp2:
		return T(math.Exp2(float64(x)))
	case Expm1:
		return T(math.Expm1(float64(x)))
	case Log:
		return T(math.Log(float64(x)))
	case Log2:
		return T(math.Log2(float64(x)))
	case Log10:
		return T(math.Log10(float64(x)))
	case Log1p:
		return T(math.Log1p(float64(x)))
	case Sin:
		return T(math.Sin(float64(x)))
	case Cos:
		return T(math.Cos(float64(x)))
	case Tan:
		return T(math.Tan(float64(x)))
	case Asin:
		return T(math.Asin(float64(x)))
	case Acos:
		return T(math.Acos(float64(x)))
	case Atan:
		return T(math.Atan(float64(x)))
	case Sinh:
		return T(math.Sinh(float64(x)))
	case Cosh:
		return T(math.Cosh(float64(x)))
	case Tanh:
		return T(math.Tanh(float64(x)))
	case Asinh:
		return T(math.Asinh(float64(x)))
	case Acosh:
		return T(math.Acosh(float64(x)))
	case Atanh:
		return T(math.Atanh(float64(x)))
	case Erf:
		return T(math.Erf(float64(x)))
	case Erfc:
		return T(math.Erfc(float64(x)))
	case Cbrt:
		return T(math.Cbrt(float64(x)))
	case Sqrt:
		return T(math.Sqrt(float64(x)))
	case Round:
		return T(math.Round(float64(x)))
	case SincosSin, SincosCos:
		sin, cos := math.Sincos(float64(x))
		if f == SincosSin {
			return T(sin)
		}
		return T(cos)
	case Pow:
		return T(math.Pow(float64(x), float64(y)))
	case Atan2:
		return T(math.Atan2(float64(x), float64(y)))
	case Hypot:
		return T(math.Hypot(float64(x), float64(y)))
	}
	panic("unknown function")
}
