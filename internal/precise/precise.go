// Package precise computes elementary functions to some 200 bits, slowly, by
// their series. It is what vmath is fitted to and judged against.
//
// Arguments must be finite and within the function's domain. They are not changed.
package precise

import (
	"math"
	"math/big"
	"sync"
)

const (
	precision = 256
	// widePrecision leaves that many bits after the largest float64 is reduced by π.
	widePrecision = 1100 + 2*precision
)

// Float is the type of all the numbers here.
type Float = *big.Float

// Of returns x.
func Of(x float64) Float { return big.NewFloat(x).SetPrec(precision) }

// Add returns x+y. Like the other operations, it keeps the greater precision.
func Add(x, y Float) Float { return new(big.Float).Add(x, y) }

// Sub returns x-y.
func Sub(x, y Float) Float { return new(big.Float).Sub(x, y) }

// Mul returns x*y.
func Mul(x, y Float) Float { return new(big.Float).Mul(x, y) }

// Div returns x/y.
func Div(x, y Float) Float { return new(big.Float).Quo(x, y) }

// Neg returns -x.
func Neg(x Float) Float { return new(big.Float).Neg(x) }

// Sqrt returns the square root of x.
func Sqrt(x Float) Float { return new(big.Float).Sqrt(x) }

// Ldexp returns x times 2 to the n.
func Ldexp(x Float, n int) Float { return new(big.Float).SetMantExp(x, n) }

// Round returns the float64 nearest to x.
func Round(x Float) float64 {
	f, _ := x.Float64()
	return f
}

var one = Of(1)

// series sums terms, of which number k is the one before times x times p/q.
func series(first, x Float, ratio func(k float64) (p, q float64)) Float {
	sum, term := first, first
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); k++ {
		p, q := ratio(k)
		term = Div(Mul(Mul(term, x), big.NewFloat(p)), big.NewFloat(q))
		sum = Add(sum, term)
	}
	return sum
}

func oddRatio(k float64) (p, q float64) { return 2*k - 1, 2*k + 1 }

func atanSeries(x Float) Float { return series(x, Neg(Mul(x, x)), oddRatio) }

// logRatio is the logarithm of (1+x)/(1-x).
func logRatio(x Float) Float { return Ldexp(series(x, Mul(x, x), oddRatio), 1) }

// Pi returns π, to enough bits to reduce any float64.
var Pi = sync.OnceValue(func() Float {
	inverse := func(n float64) Float { return Div(one, Of(n).SetPrec(widePrecision)) }
	return Sub(Ldexp(atanSeries(inverse(5)), 4), Ldexp(atanSeries(inverse(239)), 2))
})

// Ln2 returns the logarithm of 2.
var Ln2 = sync.OnceValue(func() Float { return logRatio(Div(one, Of(3))) })

func pi() Float { return new(big.Float).Copy(Pi()).SetPrec(precision) }

// Expm1 returns e to the x, less 1.
func Expm1(x Float) Float {
	if math.Abs(Round(x)) > 1 {
		return Sub(Exp(x), one)
	}
	return series(x, x, func(k float64) (p, q float64) { return 1, k + 1 })
}

// Exp returns e to the x. Far beyond the range of float64, it only stays beyond.
func Exp(x Float) Float {
	const farBeyond = 1 << 12
	n := math.Round(Round(x) / math.Ln2)
	if math.Abs(n) > farBeyond {
		return Ldexp(one, int(math.Copysign(farBeyond, n)))
	}
	return Ldexp(Add(one, Expm1(Sub(x, Mul(Of(n), Ln2())))), int(n))
}

// Log returns the natural logarithm of x.
func Log(x Float) Float {
	n := Mul(x, Of(math.Sqrt2)).MantExp(nil) - 1
	m := Ldexp(x, -n)
	return Add(Mul(Of(float64(n)), Ln2()), logRatio(Div(Sub(m, one), Add(m, one))))
}

// Log1p returns the logarithm of 1+x.
func Log1p(x Float) Float {
	if math.Abs(Round(x)) > 0.25 {
		return Log(Add(one, x))
	}
	return logRatio(Div(x, Add(x, Of(2))))
}

// Sin returns the sine of x.
func Sin(x Float) Float {
	halfTurns, _ := Div(x, Pi()).Int(nil)
	r := Sub(x, Mul(new(big.Float).SetInt(halfTurns), Pi())).SetPrec(precision)
	if halfTurns.Bit(0) == 1 {
		r = Neg(r)
	}
	return series(r, Neg(Mul(r, r)), func(k float64) (p, q float64) { return 1, 2 * k * (2*k + 1) })
}

// Cos returns the cosine of x.
func Cos(x Float) Float { return Sin(Add(x, Ldexp(Pi(), -1))) }

// Atan returns the arctangent of x.
func Atan(x Float) Float {
	const halvings = 3
	for range halvings {
		x = Div(x, Add(one, Sqrt(Add(one, Mul(x, x)))))
	}
	return Ldexp(atanSeries(x), halvings)
}

// Atan2 returns the angle of the point (x, y), for an x other than 0.
func Atan2(y, x Float) Float {
	switch angle := Atan(Div(y, x)); {
	case x.Sign() > 0:
		return angle
	case y.Signbit():
		return Sub(angle, pi())
	default:
		return Add(angle, pi())
	}
}

// Asin returns the arcsine of x.
func Asin(x Float) Float { return Ldexp(Atan(Div(x, Add(one, Sqrt(Sub(one, Mul(x, x)))))), 1) }

// Acos returns the arccosine of x.
func Acos(x Float) Float { return Sub(Ldexp(pi(), -1), Asin(x)) }

// erfcFrom is where the continued fraction takes over from the series.
const erfcFrom = 6

// Erf returns the error function of x.
func Erf(x Float) Float {
	if math.Abs(Round(x)) > erfcFrom {
		return Sub(one, Erfc(x))
	}
	square := Mul(x, x)
	sum := series(x, square, func(k float64) (p, q float64) { return 2, 2*k + 1 })
	return Div(Ldexp(sum, 1), Mul(Exp(square), Sqrt(pi())))
}

// Erfc returns 1 - Erf(x).
func Erfc(x Float) Float {
	switch {
	case Round(x) < -erfcFrom:
		return Sub(Of(2), Erfc(Neg(x)))
	case Round(x) <= erfcFrom:
		return Sub(one, Erf(x))
	}
	fraction := x
	for k := 150.0; k > 0; k-- {
		fraction = Add(x, Div(Of(k/2), fraction))
	}
	return Div(Exp(Neg(Mul(x, x))), Mul(fraction, Sqrt(pi())))
}
