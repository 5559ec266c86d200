package vmath

import "math"

// A Float16 holds the bits of an IEEE 754 binary16 number, which has 11 bits of
// precision and reaches 65504. It is for storage: compute in float32.
type Float16 uint16

// A BFloat16 holds the upper half of a float32, and so has its range, with 8 bits
// of precision. It is for storage: compute in float32.
type BFloat16 uint16

const (
	sign16      = 1 << 15
	infinity16  = 0x1F << 10
	quiet16     = 1 << 9
	quietB16    = 1 << 6
	infinity32  = 0xFF << 23
	extraBits   = 23 - 10          // of fraction, in a float32
	extraBias   = (127 - 15) << 23 // likewise, of the exponent
	leastNormal = 0x1p-14          // Float16
	leastStep   = 0x1p-24          // between two Float16s
)

// ToFloat16 returns the nearest Float16, the even one at a tie.
func ToFloat16(x float32) Float16 {
	magnitude := Abs(x)
	bits := min(dropBits(math.Float32bits(magnitude)-extraBias, extraBits), infinity16)
	if magnitude < leastNormal {
		const stepsLikewise = leastStep * (1 << 23) // so that adding it rounds
		bits = math.Float32bits(magnitude+stepsLikewise) - math.Float32bits(stepsLikewise)
	}
	if IsNaN(x) {
		bits = infinity16 | quiet16
	}
	return Float16(bits | math.Float32bits(x)>>16&sign16)
}

// Float32 returns the value of h, exactly.
func (h Float16) Float32() float32 {
	magnitude := uint32(h) &^ sign16
	bits := magnitude<<extraBits + extraBias
	if magnitude < leastNormal/leastStep {
		bits = math.Float32bits(float32(magnitude) * leastStep)
	}
	if magnitude >= infinity16 {
		bits |= infinity32
	}
	return math.Float32frombits(bits | uint32(h)&sign16<<16)
}

// ToBFloat16 returns the nearest BFloat16, the even one at a tie.
func ToBFloat16(x float32) BFloat16 {
	bits := dropBits(math.Float32bits(x), 16)
	if IsNaN(x) {
		bits = infinity32>>16 | quietB16
	}
	return BFloat16(bits)
}

// Float32 returns the value of b, exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b) << 16) }

// dropBits shifts right by n, and rounds to nearest, to even at a tie.
func dropBits(bits, n uint32) uint32 { return (bits + (1<<(n-1) - 1) + bits>>n&1) >> n }
