package vmath_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/vmath"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

var bigModes = map[vmath.Rounding]big.RoundingMode{
	vmath.ToNearestEven: big.ToNearestEven, vmath.ToNearestAway: big.ToNearestAway, vmath.ToZero: big.ToZero,
	vmath.ToNegativeInf: big.ToNegativeInf, vmath.ToPositiveInf: big.ToPositiveInf,
}

func isFloat[T vmath.Number]() bool { return T(1)/2 != 0 }

func toBig[T vmath.Number](x T) *big.Float {
	switch {
	case isFloat[T]():
		return big.NewFloat(float64(x))
	case x < 0:
		return new(big.Float).SetInt64(int64(x))
	}
	return new(big.Float).SetUint64(uint64(x))
}

// roundToMultiple rounds x to a multiple of 2^exponent, by adding a number beside
// which that is the last place.
func roundToMultiple(x *big.Float, exponent int, mode big.RoundingMode) *big.Float {
	const room = 2200
	offset := new(big.Float).SetMantExp(big.NewFloat(math.Copysign(1, float64(x.Sign()))), room+exponent)
	sum := new(big.Float).SetPrec(room+1).SetMode(mode).Add(x, offset)
	return new(big.Float).Sub(sum, offset)
}

// converted is what Convert should give for a finite x.
func converted[To vmath.Number](x *big.Float, mode big.RoundingMode) *big.Float {
	bits := 8 * int(unsafe.Sizeof(To(0)))
	least, greatest, exponent := new(big.Float), toBig(uint64(math.MaxUint64)>>(64-bits)), 0
	switch {
	case isFloat[To]():
		greatest, exponent = toBig(math.MaxFloat64), max(x.MantExp(nil)-53, -1074)
		if bits == 32 {
			greatest, exponent = toBig(math.MaxFloat32), max(x.MantExp(nil)-24, -149)
		}
		least.Neg(greatest)
	case To(0)-1 < 0:
		least, greatest = toBig(int64(math.MinInt64)>>(64-bits)), toBig(int64(math.MaxInt64)>>(64-bits))
	}
	rounded := roundToMultiple(x, exponent, mode)
	limit, inward := greatest, big.ToNegativeInf
	if x.Sign() < 0 {
		limit, inward = least, big.ToPositiveInf
	}
	switch {
	case rounded.Cmp(least) >= 0 && rounded.Cmp(greatest) <= 0:
		return rounded
	case isFloat[To]() && mode != big.ToZero && mode != inward:
		return new(big.Float).SetInf(x.Sign() < 0)
	}
	return limit
}

// numbers returns values near powers of two, ties of every precision, and others.
func numbers[T vmath.Number]() (all []T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		bits := random.Int64() >> random.IntN(63) << random.IntN(63)
		if random.IntN(2) == 0 {
			bits = 1<<random.IntN(64) + 1<<random.IntN(64)*random.Int64N(2) + random.Int64N(3) - 1
		}
		x := T(bits)
		if isFloat[T]() {
			x = T(math.Ldexp(float64(bits), [...]int{0, -1, -24, -170, 70}[random.IntN(5)]))
		}
		if x-x == 0 {
			all = append(all, x, -x)
		}
	}
	return all
}

func testConvert[To, From vmath.Number](t *testing.T) {
	for mode, bigMode := range bigModes {
		for _, x := range numbers[From]() {
			if got, want := vmath.Convert[To](x, mode), converted[To](toBig(x), bigMode); toBig(got).Cmp(want) != 0 {
				t.Fatalf("Convert[%T](%T(%v), %v) = %v, want %v", got, x, x, bigMode, got, want)
			}
		}
	}
}

func testConvertFrom[From vmath.Number](t *testing.T) {
	testConvert[int8, From](t)
	testConvert[uint8, From](t)
	testConvert[int32, From](t)
	testConvert[uint32, From](t)
	testConvert[int64, From](t)
	testConvert[uint64, From](t)
	testConvert[float32, From](t)
	testConvert[float64, From](t)
}

func TestConvertRoundsAndSaturates(t *testing.T) {
	testConvertFrom[int8](t)
	testConvertFrom[int32](t)
	testConvertFrom[uint32](t)
	testConvertFrom[int64](t)
	testConvertFrom[uint64](t)
	testConvertFrom[float32](t)
	testConvertFrom[float64](t)
}

func TestConvertSpecialValues(t *testing.T) {
	for mode := range bigModes {
		for x, want := range map[float64]int16{math.NaN(): 0, math.Inf(1): math.MaxInt16, math.Inf(-1): math.MinInt16} {
			if got := vmath.Convert[int16](x, mode); got != want {
				t.Errorf("Convert[int16](%v, %d) = %d, want %d", x, mode, got, want)
			}
		}
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)} {
			if got := vmath.Convert[float32](x, mode); !kernels.Same(got, float32(x)) {
				t.Errorf("Convert[float32](%v, %d) = %v", x, mode, got)
			}
		}
	}
}

func TestReinterpret(t *testing.T) {
	if got := vmath.Reinterpret[int32](float32(-2)); got != -1<<30 {
		t.Errorf("float32(-2) has the bits %#x", got)
	}
	if got := vmath.Reinterpret[float64](int64(-1 << 62)); got != -2 {
		t.Errorf("got %v, want -2", got)
	}
	if got := vmath.Reinterpret[uint8](int8(-1)); got != 255 {
		t.Errorf("got %v, want 255", got)
	}
	defer func() {
		if recover() == nil {
			t.Error("types of different sizes were accepted")
		}
	}()
	vmath.Reinterpret[float32](int64(1))
}

func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20000 {
		// Short factors make ties, which a tiny addend then breaks.
		scale := [...]int{0, -170, 102}[random.IntN(3)]
		x := float32(math.Ldexp(float64(random.IntN(1<<13)), scale/2))
		y := float32(math.Ldexp(float64(random.IntN(1<<14)-1<<13), scale/2))
		z := float32(math.Ldexp(random.NormFloat64(), scale+24-random.IntN(100)))
		exact := new(big.Float).SetPrec(600).Mul(toBig(x), toBig(y))
		if want, _ := exact.Add(exact, toBig(z)).Float32(); vmath.FMA(x, y, z) != want {
			t.Fatalf("FMA(%v, %v, %v) = %v, want %v", x, y, z, vmath.FMA(x, y, z), want)
		}
	}
}

// testStorage checks every 16-bit pattern up to infinity, which has the given bits,
// and the numbers on either side of each tie.
func testStorage[H ~uint16](t *testing.T, from func(float32) H, to func(H) float32, fractionBits int, infinity H) {
	value := func(h H) float64 {
		exponent, fraction, bias := int(h>>fractionBits), int(h)&(1<<fractionBits-1), int(infinity>>fractionBits)/2
		return math.Ldexp(float64(fraction+min(exponent, 1)<<fractionBits), max(exponent, 1)-bias-fractionBits)
	}
	const sign = 1 << 15
	for h := range infinity {
		x, tie := float32(value(h)), float32((value(h)+value(h+1))/2)
		if !kernels.Same(to(h), x) || !kernels.Same(to(h|sign), -x) {
			t.Fatalf("%T(%#x) is %v, want %v", h, h, to(h), x)
		}
		for x, want := range map[float32]H{x: h, math.Nextafter32(tie, 0): h, tie: h + h&1, math.Nextafter32(tie, math.MaxFloat32): h + 1} {
			if from(x) != want || from(-x) != want|sign {
				t.Fatalf("%v becomes %T(%#x), want %#x", x, h, from(x), want)
			}
		}
	}
	if from(math.MaxFloat32) != infinity || from(vmath.Inf[float32](-1)) != infinity|sign || !vmath.IsInf(to(infinity), 1) {
		t.Errorf("%T has the wrong infinity", infinity)
	}
	for _, bits := range []uint32{0x7F800001, 0x7FC00000, 0xFFFFFFFF} {
		if h := from(math.Float32frombits(bits)); !vmath.IsNaN(to(h)) {
			t.Errorf("the NaN %#x becomes %T(%#x)", bits, h, h)
		}
	}
}

func TestSixteenBitFloats(t *testing.T) {
	testStorage(t, vmath.ToFloat16, vmath.Float16.Float32, 10, 0x7C00)
	testStorage(t, vmath.ToBFloat16, vmath.BFloat16.Float32, 7, 0x7F80)
}
