package untuned

import "github.com/volley-hpc/volley"

// paeth is PNG's Paeth filter of an RGBA image, as an encoder applies it. X is the byte of a row, and what lies outside is zero.
//
//volley:kernel
func paeth(it volley.Item, stride int, pix, filtered []uint8) {
	i := it.Y*stride + it.X
	var left, above, corner int
	if it.X >= 4 {
		left = int(pix[i-4])
	}
	if it.Y > 0 {
		above = int(pix[i-stride])
	}
	if it.X >= 4 && it.Y > 0 {
		corner = int(pix[i-stride-4])
	}
	filtered[i] = pix[i] - uint8(predict(left, above, corner))
}

func predict(a, b, c int) int {
	p := a + b - c
	pa, pb, pc := abs(p-a), abs(p-b), abs(p-c)
	if pa <= pb && pa <= pc {
		return a
	}
	if pb <= pc {
		return b
	}
	return c
}

func abs(x int) int {
	if x < 0 {
		return -x
	}
	return x
}
