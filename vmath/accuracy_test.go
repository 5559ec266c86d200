package vmath_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/internal/precise"
	"github.com/volley-hpc/volley/vmath"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

var samples = flag.Int("samples", 500, "arguments on which each function is compared with a precise one")

// exact returns the true value of f, where that is a number and no special case.
func exact(f kernels.Function, x, y precise.Float) precise.Float {
	one, add, sub, mul, div := precise.Of(1), precise.Add, precise.Sub, precise.Mul, precise.Div
	magnitude, sign := mul(x, precise.Of(float64(x.Sign()))), precise.Of(float64(x.Sign()))
	sinh := func() precise.Float { return precise.Ldexp(sub(precise.Expm1(x), precise.Expm1(precise.Neg(x))), -1) }
	cosh := func() precise.Float { return precise.Ldexp(add(precise.Exp(x), precise.Exp(precise.Neg(x))), -1) }
	switch f {
	case kernels.Exp2:
		return precise.Exp(mul(x, precise.Ln2()))
	case kernels.Log2:
		return div(precise.Log(x), precise.Ln2())
	case kernels.Log10:
		return div(precise.Log(x), precise.Log(precise.Of(10)))
	case kernels.Tan:
		return div(precise.Sin(x), precise.Cos(x))
	case kernels.Sinh:
		return sinh()
	case kernels.Cosh:
		return cosh()
	case kernels.Tanh:
		return div(sinh(), cosh())
	case kernels.Asinh:
		return mul(sign, precise.Log1p(add(magnitude, div(mul(x, x), add(one, precise.Sqrt(add(one, mul(x, x))))))))
	case kernels.Acosh:
		return precise.Log(add(x, precise.Sqrt(sub(mul(x, x), one))))
	case kernels.Atanh:
		return precise.Ldexp(sub(precise.Log1p(x), precise.Log1p(precise.Neg(x))), -1)
	case kernels.Cbrt:
		return mul(sign, precise.Exp(div(precise.Log(magnitude), precise.Of(3))))
	case kernels.Round:
		return precise.Of(math.Round(precise.Round(x)))
	case kernels.Pow:
		return mul(precise.Of(math.Pow(precise.Round(sign), precise.Round(y))), precise.Exp(mul(y, precise.Log(magnitude))))
	case kernels.Atan2:
		return precise.Atan2(x, y)
	case kernels.Hypot:
		return precise.Sqrt(add(mul(x, x), mul(y, y)))
	}
	return direct[f](x)
}

var direct = map[kernels.Function]func(precise.Float) precise.Float{
	kernels.Exp: precise.Exp, kernels.Expm1: precise.Expm1, kernels.Log: precise.Log, kernels.Log1p: precise.Log1p,
	kernels.Sin: precise.Sin, kernels.Cos: precise.Cos, kernels.SincosSin: precise.Sin, kernels.SincosCos: precise.Cos,
	kernels.Asin: precise.Asin, kernels.Acos: precise.Acos, kernels.Atan: precise.Atan,
	kernels.Erf: precise.Erf, kernels.Erfc: precise.Erfc, kernels.Sqrt: precise.Sqrt,
}

// isSpecial reports whether package math defines f(x, y) as a special case.
func isSpecial(f kernels.Function, x, y float64) bool {
	atPole := f == kernels.Log1p && x == -1 || f == kernels.Atanh && math.Abs(x) == 1
	isEdge := func(v float64) bool { return v == 0 || v-v != 0 }
	return isEdge(x) || f >= kernels.Pow && isEdge(y) || atPole || math.IsNaN(kernels.ApplyMath(f, x, y))
}

// ulps returns the error of got in units in the last place of want. An infinity
// counts as the power of two after the greatest float.
func ulps[T vmath.Float](got T, want precise.Float) float64 {
	digits, least, greatest := 53, -1021, 1024
	if unsafe.Sizeof(got) == 4 {
		digits, least, greatest = 24, -125, 128
	}
	if vmath.IsNaN(got) || want.Sign() != 0 && vmath.Signbit(got) != want.Signbit() {
		return math.Inf(1)
	}
	limited := func(v precise.Float) precise.Float {
		if v.IsInf() || v.MantExp(nil) > greatest {
			return precise.Ldexp(precise.Of(float64(v.Sign())), greatest)
		}
		return v
	}
	miss := precise.Sub(limited(precise.Of(float64(got))), limited(want))
	return math.Abs(precise.Round(precise.Ldexp(miss, digits-vmath.Clamp(want.MantExp(nil), least, greatest))))
}

func testAccuracy[T vmath.Float](t *testing.T) {
	for f := range kernels.Functions {
		t.Run(fmt.Sprintf("%T/%v", T(0), f), func(t *testing.T) {
			xs, ys := kernels.Samples[T](f, *samples)
			specialXs, specialYs := kernels.Specials[T]()
			for i, x := range specialXs {
				if f >= kernels.Pow || specialYs[i] == 1 {
					xs, ys = append(xs, x), append(ys, specialYs[i])
				}
			}
			worst, at := 0.0, 0
			for i, x := range xs {
				got, x, y := kernels.Apply(f, x, ys[i]), float64(x), float64(ys[i])
				if !isSpecial(f, x, y) {
					if e := ulps(got, exact(f, precise.Of(x), precise.Of(y))); e > worst {
						worst, at = e, i
					}
				} else if want := T(kernels.ApplyMath(f, x, y)); !kernels.Same(got, want) {
					t.Errorf("at %v, %v: got %v, but package math gives %v", x, y, got, want)
				}
			}
			if t.Logf("%.3f ULP, at %v, %v", worst, xs[at], ys[at]); worst > kernels.Bound[T](f) {
				t.Fail()
			}
		})
	}
}

func TestAccuracyAndSpecialCases(t *testing.T) {
	testAccuracy[float32](t)
	testAccuracy[float64](t)
}

func testShortExponents[T vmath.Float](t *testing.T) {
	xs, _ := kernels.Samples[T](kernels.Log, *samples/20)
	specials, _ := kernels.Specials[T]()
	xs = slices.Concat(xs, slices.Compact(specials))
	for twice := -33; twice <= 33; twice++ {
		for i, x := range xs {
			if i%3 == 0 {
				x = -vmath.Cbrt(vmath.Cbrt(x)) // whose powers seldom overflow
			}
			y := float64(twice) / 2
			got := vmath.Pow(x, T(y))
			if want := T(math.Pow(float64(x), y)); isSpecial(kernels.Pow, float64(x), y) {
				if !kernels.Same(got, want) {
					t.Errorf("Pow(%v, %v) is %v, but package math gives %v", x, y, got, want)
				}
			} else if e := ulps(got, exact(kernels.Pow, precise.Of(float64(x)), precise.Of(y))); e > 1 {
				t.Errorf("Pow(%v, %v) is off by %.3g ULP", x, y, e)
			}
		}
	}
}

func TestPowWithShortExponents(t *testing.T) {
	testShortExponents[float32](t)
	testShortExponents[float64](t)
}

// The float64 that is nearest of all to a multiple of π/2, and some that are near
// one on either side of where the reduction changes its method.
func TestHardReductions(t *testing.T) {
	for _, x := range []float64{0x16ac5b262ca1ffp797, 45.553093477052, 14461176.67027838, 0x1.921fb54442d18p31, 0x1.921fb54442d18p32, 214112296674652} {
		for _, f := range []kernels.Function{kernels.Sin, kernels.Cos, kernels.Tan} {
			if e := ulps(kernels.Apply(f, x, 0), exact(f, precise.Of(x), nil)); e > 1 {
				t.Errorf("%v(%v) is off by %.3g ULP", f, x, e)
			}
		}
	}
}

func testExactResults[T vmath.Float](t *testing.T) {
	check := func(name string, n int, got, want T) {
		if got != want {
			t.Errorf("%T: %s is %v at n = %d, want %v", got, name, got, n, want)
		}
	}
	for n := -149; n < 128; n++ {
		power := T(math.Ldexp(1, n))
		check("Exp2(n)", n, vmath.Exp2(T(n)), power)
		check("Pow(2, n)", n, vmath.Pow(2, T(n)), power)
		check("Log2(2^n)", n, vmath.Log2(power), T(n))
	}
	check("4 Atan(1)", 1, 4*vmath.Atan(T(1)), math.Pi)
	check("Acos(-1)", -1, vmath.Acos(T(-1)), math.Pi)
	for n := range 11 {
		check("Pow(10, n)", n, vmath.Pow(10, T(n)), T(math.Pow10(n)))
		check("Log10(10^n)", n, vmath.Log10(T(math.Pow10(n))), T(n))
	}
	for n := -255; n <= 255; n++ {
		check("Pow(n, 2)", n, vmath.Pow(T(n), 2), T(n*n))
		check("Pow(n, 3)", n, vmath.Pow(T(n), 3), T(n*n*n))
		check("Pow(-1, n)", n, vmath.Pow(-1, T(n)), T(1-n&1*2))
		check("Pow(n², 1/2)", n, vmath.Pow(T(n*n), 0.5), vmath.Abs(T(n)))
		check("Cbrt(n³)", n, vmath.Cbrt(T(n*n*n)), T(n))
		check("Hypot(3n, 4n)", n, vmath.Hypot(T(3*n), T(4*n)), vmath.Abs(T(5*n)))
	}
}

func TestExactResultsAreExact(t *testing.T) {
	testExactResults[float32](t)
	testExactResults[float64](t)
}
