package prelude

import "math"

const (
	signBit  = 1 << 63
	infBits  = 0x7FF << 52
	nanBits  = infBits | 1<<51 | 1
	badRune  = '\uFFFD'
	runeSelf = 0x80
	halfWord = 32
)

// MathInf is math.Inf.
func MathInf(sign int) float64 {
	if sign < 0 {
		return math.Float64frombits(signBit | infBits)
	}
	return math.Float64frombits(infBits)
}

// MathNaN is math.NaN.
func MathNaN() float64 { return math.Float64frombits(nanBits) }

// MathIsNaN is math.IsNaN.
func MathIsNaN(x float64) bool { return x != x }

// MathIsInf is math.IsInf.
func MathIsInf(x float64, sign int) bool {
	return sign >= 0 && x > math.MaxFloat64 || sign <= 0 && x < -math.MaxFloat64
}

// MultiplyComplex is x * y.
func MultiplyComplex(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	return complex(float64(a*c)-float64(b*d), float64(a*d)+float64(b*c))
}

// DivideComplex is x / y, by Smith's method, with the infinities and zeros of
// C99's annex G.
func DivideComplex(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	var re, im float64
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		scale := c + float64(ratio*d)
		re, im = (a+float64(b*ratio))/scale, (b-float64(a*ratio))/scale
	} else {
		ratio := c / d
		scale := d + float64(ratio*c)
		re, im = (float64(a*ratio)+b)/scale, (float64(b*ratio)-a)/scale
	}
	if !MathIsNaN(re) || !MathIsNaN(im) {
		return complex(re, im)
	}
	var scale float64
	switch {
	case y == 0 && (!MathIsNaN(a) || !MathIsNaN(b)):
		scale = math.Copysign(MathInf(1), c)
		return complex(scale*a, scale*b)
	case isInfinite(x) && isFinite(y):
		a, b, scale = direction(a), direction(b), MathInf(1)
	case isInfinite(y) && isFinite(x):
		c, d = direction(c), direction(d)
	default:
		return complex(re, im)
	}
	return complex(scale*(float64(a*c)+float64(b*d)), scale*(float64(b*c)-float64(a*d)))
}

func isInfinite(x complex128) bool { return MathIsInf(real(x), 0) || MathIsInf(imag(x), 0) }

func isFinite(x complex128) bool {
	return max(math.Abs(real(x)), math.Abs(imag(x))) <= math.MaxFloat64
}

// direction is 1 for an infinity and 0 for anything else, with the sign of x.
func direction(x float64) float64 {
	if MathIsInf(x, 0) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}

// DecodeRune returns the rune that a range loop finds at s[i], and where the next starts.
func DecodeRune(s string, i int) (r rune, next int) { return decodeRune(s, i) }

func decodeRune[T text](s T, i int) (r rune, next int) {
	var width int
	var least rune
	switch r = rune(s[i]); {
	case r < runeSelf:
		return r, i + 1
	case r&0xE0 == 0xC0:
		r, width, least = r&0x1F, 2, 0x80
	case r&0xF0 == 0xE0:
		r, width, least = r&0x0F, 3, 0x800
	case r&0xF8 == 0xF0:
		r, width, least = r&0x07, 4, 0x10000
	default:
		return badRune, i + 1
	}
	for j := i + 1; j < i+width; j++ {
		if j >= len(s) || s[j]&0xC0 != 0x80 {
			return badRune, i + 1
		}
		r = r<<6 | rune(s[j]&0x3F)
	}
	if isSurrogate := r >= 0xD800 && r < 0xE000; r < least || r > 0x10FFFF || isSurrogate {
		return badRune, i + 1
	}
	return r, i + width
}

// BitsReverse8 is bits.Reverse8.
func BitsReverse8(x uint8) uint8 {
	x = x>>4 | x<<4
	x = x>>2&0x33 | x&0x33<<2
	return x>>1&0x55 | x&0x55<<1
}

// BitsReverse16 is bits.Reverse16.
func BitsReverse16(x uint16) uint16 {
	return uint16(BitsReverse8(uint8(x)))<<8 | uint16(BitsReverse8(uint8(x>>8)))
}

// BitsDiv32 is bits.Div32.
func BitsDiv32(hi, lo, y uint32) (quo, rem uint32) {
	checkDivision(uint64(hi), uint64(y))
	x := uint64(hi)<<halfWord | uint64(lo)
	return uint32(x / uint64(y)), uint32(x % uint64(y))
}

// BitsDiv64 is bits.Div64. It finds the quotient one bit at a time.
func BitsDiv64(hi, lo, y uint64) (quo, rem uint64) {
	checkDivision(hi, y)
	for range 64 {
		carry := hi >> 63
		hi, lo = hi<<1|lo>>63, lo<<1
		if carry != 0 || hi >= y {
			hi, lo = hi-y, lo|1
		}
	}
	return lo, hi
}

func checkDivision(hi, y uint64) {
	if y == 0 {
		panic("runtime error: integer divide by zero")
	}
	if hi >= y {
		panic("runtime error: integer overflow")
	}
}
