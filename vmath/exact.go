package vmath

import (
	"math"

	"github.com/volley-hpc/volley/internal/elementary"
)

// Sqrt returns the square root of x, correctly rounded.
func Sqrt[T Float](x T) T { return elementary.Sqrt(x) }

// FMA returns x*y + z, rounded once.
func FMA[T Float](x, y, z T) T { return elementary.FMA(x, y, z) }

// Abs returns the magnitude of x.
func Abs[T Float](x T) T { return elementary.Abs(x) }

// Copysign returns the magnitude of x with the sign of sign.
func Copysign[T Float](x, sign T) T { return elementary.Copysign(x, sign) }

// Dim returns x-y, or 0 if that is negative.
func Dim[T Float](x, y T) T { return elementary.Dim(x, y) }

// Trunc returns the integer part of x.
func Trunc[T Float](x T) T { return elementary.Trunc(x) }

// Round returns the nearest integer, away from zero at a tie.
func Round[T Float](x T) T { return elementary.Round(x) }

// RoundToEven returns the nearest integer, the even one at a tie.
func RoundToEven[T Float](x T) T { return T(math.RoundToEven(float64(x))) }

// Floor returns the greatest integer that is at most x.
func Floor[T Float](x T) T { return T(math.Floor(float64(x))) }

// Ceil returns the least integer that is at least x.
func Ceil[T Float](x T) T { return T(math.Ceil(float64(x))) }

// Mod returns the remainder of x/y, exactly, with the sign of x.
func Mod[T Float](x, y T) T { return T(math.Mod(float64(x), float64(y))) }

// Clamp returns the number nearest to x from least to greatest. A NaN stays a NaN.
func Clamp[T Number](x, least, greatest T) T { return min(max(x, least), greatest) }

// Signbit reports whether x is negative or -0.
func Signbit[T Float](x T) bool { return elementary.Signbit(x) }

// IsNaN reports whether x is not a number.
func IsNaN[T Float](x T) bool { return x != x }

// IsInf reports whether x is +Inf, for a positive sign, -Inf for a negative one, or either for 0.
func IsInf[T Float](x T, sign int) bool {
	return sign >= 0 && x == Inf[T](1) || sign <= 0 && x == Inf[T](-1)
}

// Inf returns -Inf for a negative sign, and otherwise +Inf.
func Inf[T Float](sign int) T { return T(math.Inf(sign)) }

// NaN returns a value that is not a number.
func NaN[T Float]() T { return T(math.NaN()) }
