package vmath

import (
	"math"
	"math/bits"
	"unsafe"
)

// Integer is every integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Number is every integer and float type.
type Number interface{ Integer | Float }

// A Rounding says what becomes of a value that lies between two of the result's type.
// In a kernel, a constant one costs nothing to choose.
type Rounding uint8

// The rounding modes, named as in package math/big. Any other value panics.
const (
	ToNearestEven Rounding = iota
	ToNearestAway
	ToZero
	ToNegativeInf
	ToPositiveInf
)

// Convert converts between any two number types, and rounds as mode says.
//
// An integer result saturates: beyond To's range it is the nearest limit, and for a
// NaN it is 0. A float result overflows to an infinity only in a mode that may
// round it away from zero.
func Convert[To, From Number](x From, mode Rounding) To {
	if mode > ToPositiveInf {
		panic("vmath: unknown rounding mode")
	}
	switch {
	case isFloat[To]() && unsafe.Sizeof(To(0)) == 4:
		return To(toFloat[float32](x, mode))
	case isFloat[To]():
		return To(toFloat[float64](x, mode))
	case isFloat[From]() && unsafe.Sizeof(x) == 4:
		return toInteger[To](float32(x), mode)
	case isFloat[From]():
		return toInteger[To](float64(x), mode)
	}
	return saturate[To](x)
}

// Saturate converts x to type To. Beyond To's range it gives the nearest limit.
func Saturate[To, From Integer](x From) To { return saturate[To](x) }

func saturate[To, From Number](x From) To {
	least, greatest := limits[To]()
	from, to := limits[From]()
	return To(Clamp(x, From(max(from, least)), From(min(to, greatest))))
}

// limits returns the range of an integer type.
func limits[I Number]() (least int64, greatest uint64) {
	greatest = math.MaxUint64 >> (64 - 8*unsafe.Sizeof(I(0)))
	if I(0)-1 < 0 {
		return ^int64(greatest >> 1), greatest >> 1
	}
	return 0, greatest
}

func toInteger[I Number, T Float](x T, mode Rounding) I {
	switch mode {
	case ToNearestEven:
		x = RoundToEven(x)
	case ToNearestAway:
		x = Round(x)
	case ToNegativeInf:
		x = Floor(x)
	case ToPositiveInf:
		x = Ceil(x)
	}
	switch least, greatest := limits[I](); {
	case x >= T(greatest): // which may have rounded up, to the first number out of range
		return I(greatest)
	case x <= T(least):
		return I(least)
	case IsNaN(x):
		return 0
	}
	return I(x)
}

// toFloat chooses between the nearest float and the one on the other side of x.
func toFloat[T Float, From Number](x From, mode Rounding) T {
	nearest := T(x)
	if bits.UintSize == 32 && unsafe.Sizeof(nearest) == 4 && !isFloat[From]() {
		nearest = T(roundToOdd(x)) // since Go's own conversion from 64 bits can misround there
	}
	lost := excess(x, float64(nearest))
	outward := (lost > 0) != Signbit(nearest)
	other := neighbour(nearest, outward)
	switch {
	case mode == ToNearestAway && outward && lost+lost == float64(other-nearest),
		mode == ToZero && !outward && Abs(lost) > 0,
		mode == ToNegativeInf && lost < 0,
		mode == ToPositiveInf && lost > 0:
		return other
	}
	return nearest
}

// excess returns x less a number near it.
func excess[T Number](x T, near float64) float64 {
	if !isFloat[T]() && unsafe.Sizeof(x) == 8 { // a float64 holds each half exactly
		low := T(uint32(x))
		return float64(x-low) - near + float64(low)
	}
	return float64(x) - near
}

// roundToOdd returns a float64 that rounds to the same float32 as an integer does.
func roundToOdd[T Number](x T) float64 {
	wide := float64(x)
	if lost := excess(x, wide); lost != 0 && math.Float64bits(wide)&1 == 0 {
		return neighbour(wide, (lost > 0) == (wide > 0))
	}
	return wide
}

// neighbour returns the next float from x, away from zero or toward it.
func neighbour[T Float](x T, outward bool) T {
	step := int32(-1)
	if outward {
		step = 1
	}
	if unsafe.Sizeof(x) == 4 {
		return T(math.Float32frombits(math.Float32bits(float32(x)) + uint32(step)))
	}
	return T(math.Float64frombits(math.Float64bits(float64(x)) + uint64(step)))
}

// Reinterpret returns the number of type To that has the bits of x. It panics if
// the two types differ in size.
func Reinterpret[To, From Number](x From) To {
	if unsafe.Sizeof(To(0)) != unsafe.Sizeof(x) {
		panic("vmath: Reinterpret needs two types of one size")
	}
	if unsafe.Sizeof(x) == 4 {
		return recast[To](x, math.Float32bits, math.Float32frombits)
	}
	return recast[To](x, math.Float64bits, math.Float64frombits)
}

// recast is Reinterpret, by way of the float and the unsigned type of that size.
func recast[To, From Number, F Float, U Integer](x From, toBits func(F) U, fromBits func(U) F) To {
	raw := U(x)
	if isFloat[From]() {
		raw = toBits(F(x))
	}
	if isFloat[To]() {
		return To(fromBits(raw))
	}
	return To(raw)
}

func isFloat[T Number]() bool { return T(1)/2 != 0 }
