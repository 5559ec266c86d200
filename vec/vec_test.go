package vec_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vmath"
)

// equal compares values as printed, so that NaNs are alike and the two zeros are not.
func equal[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestEachElementAtEveryLength(t *testing.T) {
	t.Run("V2[uint64]", testEachElement[vec.V2[uint64]])
	t.Run("V3[float32]", testEachElement[vec.V3[float32]])
	t.Run("V4[uint8]", testEachElement[vec.V4[uint8]])
	t.Run("V8[float64]", testEachElement[vec.V8[float64]])
	t.Run("V16[int8]", testEachElement[vec.V16[int8]])
}

func testEachElement[V vec.Sized[T, M], T vec.Number, M vec.Mask](t *testing.T) {
	var a, b V
	var sum, dot T
	for i := range len(a) {
		a[i], b[i] = T(7*i*i-30*i+4), T(4+3*i)
		sum, dot = sum+a[i], dot+a[i]*b[i]
	}
	equal(t, "Sum", vec.Sum(a), sum)
	equal(t, "Dot", vec.Dot(a, b), dot)
	for i := range len(a) {
		x, y := a[i], b[i]
		equal(t, "Add", vec.Add(a, b)[i], x+y)
		equal(t, "Sub", vec.Sub(a, b)[i], x-y)
		equal(t, "Mul", vec.Mul(a, b)[i], x*y)
		equal(t, "Div", vec.Div(a, b)[i], x/y)
		equal(t, "MulAdd", vec.MulAdd(a, b, a)[i], x*y+x)
		equal(t, "Neg", vec.Neg(a)[i], -x)
		equal(t, "Scale", vec.Scale(a, 3)[i], 3*x)
		equal(t, "Min", vec.Min(a, b)[i], min(x, y))
		equal(t, "Max", vec.Max(a, b)[i], max(x, y))
		equal(t, "Clamp", vec.Clamp(a, 5, 60)[i], min(max(x, 5), 60))
		equal(t, "Splat", vec.Splat[V](x)[len(a)-1-i], x)
		equal(t, "Map", vec.Map(a, func(v T) T { return v / 2 })[i], x/2)
		equal(t, "Zip", vec.Zip(a, b, func(v, w T) T { return v - 2*w })[i], x-2*y)
		equal(t, "Equal", vec.Equal(a, b)[i], x == y)
		equal(t, "Less", vec.Less(a, b)[i], x < y)
		equal(t, "LessEqual", vec.LessEqual(a, b)[i], x <= y)
		equal(t, "Select", vec.Select(vec.Less(a, b), b, a)[i], max(x, y))
	}
}

func TestSpecialValues(t *testing.T) {
	type v4 = vec.V4[float64]
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	v := v4{nan, minusZero, -inf, 0}
	equal(t, "Abs", vec.Abs(v), v4{nan, 0, inf, 0})
	equal(t, "Abs", vec.Abs(vec.V3[int8]{-128, -5, 5}), vec.V3[int8]{-128, 5, 5})
	equal(t, "Abs", vec.Abs(vec.V2[uint8]{1, 200}), vec.V2[uint8]{1, 200})
	equal(t, "Min", vec.Min(v, v4{}), v4{nan, minusZero, -inf, 0})
	equal(t, "Clamp", vec.Clamp(v, -1, 1), v4{nan, minusZero, -1, 0})
	equal(t, "Clamp", vec.Clamp(v4{1, 2, 3, 4}, 3, 2), v4{2, 2, 2, 2})
	equal(t, "Equal", vec.Equal(v, vec.Neg(v)), [4]bool{false, true, false, true})
	equal(t, "Sum", vec.Sum(vec.V2[float64]{minusZero, minusZero}), minusZero)
}

func TestGeometry(t *testing.T) {
	type v3 = vec.V3[float32]
	equal(t, "Cross", vec.Cross(vec.V3[int]{2, 3, 5}, vec.V3[int]{7, 11, 13}), vec.V3[int]{-16, 9, 1})
	equal(t, "Cross with itself", vec.Cross(v3{0.1, 0.7, 0.3}, v3{0.1, 0.7, 0.3}), v3{})
	equal(t, "Length", vec.Length(v3{2, -3, 6}), 7)
	equal(t, "Distance", vec.Distance(v3{1, 1, 1}, v3{2, 3, 3}), 3)
	equal(t, "Normalize", vec.Normalize(v3{3, 0, -4}), v3{0.6, 0, -0.8})
	equal(t, "Normalize", vec.Normalize(v3{}), v3{})
	equal(t, "Mix", vec.Mix(v3{0, 4, 8}, v3{4, 4, 0}, 0.25), v3{1, 4, 6})
}

func TestMasks(t *testing.T) {
	a, b := [4]bool{true, true, false, false}, [4]bool{true, false, true, false}
	equal(t, "And", vec.And(a, b), [4]bool{true, false, false, false})
	equal(t, "Or", vec.Or(a, b), [4]bool{true, true, true, false})
	equal(t, "Not", vec.Not(b), [4]bool{false, true, false, true})
	for _, m := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
		equal(t, "Any", vec.Any(m), m[0] || m[1])
		equal(t, "All", vec.All(m), m[0] && m[1])
	}
}

func TestSwizzles(t *testing.T) {
	type (
		v2  = vec.V2[int]
		v4  = vec.V4[int]
		v8  = vec.V8[int]
		v16 = vec.V16[int]
	)
	v := v16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	equal(t, "Lo.Hi.Lo", v.Lo().Hi().Lo(), v2{4, 5})
	equal(t, "Hi.Lo.Hi", v.Hi().Lo().Hi(), v2{10, 11})
	equal(t, "Even.Odd.Even", v.Even().Odd().Even(), v2{2, 10})
	equal(t, "Odd.Even.Odd", v.Odd().Even().Odd(), v2{5, 13})
	equal(t, "Join", vec.Join[v16](v.Lo(), v.Hi()), v)
	equal(t, "Join", vec.Join[v4](v2{1, 2}, v2{3, 4}), v4{1, 2, 3, 4})
	equal(t, "Interleave", vec.Interleave[v8](v.Lo().Even(), v.Lo().Odd()), v.Lo())
	equal(t, "Swizzle", vec.Swizzle[vec.V3[int]](v, 15, 0, 15), vec.V3[int]{15, 0, 15})
	equal(t, "Swizzle", vec.Swizzle[v4](v2{7, 8}, 1, 1, 0, 1), v4{8, 8, 7, 8})
}

func TestLoadAndStore(t *testing.T) {
	s := []int16{1, 2, 3, 4, 5, 6}
	vec.Store(s, 1, vec.Load[vec.V3[int16]](s, 3))
	if want := []int16{1, 4, 5, 6, 5, 6}; !slices.Equal(s, want) {
		t.Errorf("got %v, want %v", s, want)
	}
}

func TestConversions(t *testing.T) {
	type v4 = vec.V4[int8]
	wide, fractions := vec.V4[int32]{-200, -1, 127, 300}, vec.V4[float64]{-1.5, -0.5, 0.5, 1.75}
	equal(t, "Convert", vec.Convert[v4](wide), v4{56, -1, 127, 44})
	equal(t, "Convert", vec.Convert[v4](fractions), v4{-1, 0, 0, 1})
	equal(t, "Saturate", vec.Saturate[v4](wide), v4{-128, -1, 127, 127})
	equal(t, "to zero", vec.ConvertRounded[v4](vec.V4[float64]{math.NaN(), math.Inf(-1), 1e30, -2.9}, vmath.ToZero), v4{0, -128, 127, -2})
	equal(t, "to nearest", vec.ConvertRounded[v4](fractions, vmath.ToNearestEven), v4{-2, 0, 0, 2})
	equal(t, "down", vec.ConvertRounded[v4](fractions, vmath.ToNegativeInf), v4{-2, -1, 0, 1})
	equal(t, "up", vec.ConvertRounded[v4](fractions, vmath.ToPositiveInf), v4{-1, 0, 1, 2})
	equal(t, "narrowed", vec.ConvertRounded[vec.V2[float32]](vec.V2[float64]{1 + 1e-9, -1 - 1e-9}, vmath.ToPositiveInf), vec.V2[float32]{1 + 0x1p-23, -1})
}

func TestMisusePanics(t *testing.T) {
	type v2 = vec.V2[int]
	roomy := make([]int, 3, 8)
	for name, misuse := range map[string]func(){
		"Load past the length":  func() { vec.Load[v2](roomy, 2) },
		"Load before the start": func() { vec.Load[v2](roomy, -1) },
		"Store past the length": func() { vec.Store(roomy, 2, v2{}) },
		"too few indexes":       func() { vec.Swizzle[v2](v2{}, 0) },
		"too many indexes":      func() { vec.Swizzle[v2](v2{}, 0, 0, 0) },
		"an index out of range": func() { vec.Swizzle[v2](v2{}, 0, 2) },
		"a zero divisor":        func() { vec.Div(v2{1, 1}, v2{1, 0}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}
