package untuned

import "github.com/volley-hpc/volley"

// A page is short enough for Adler's sums to fit in 32 bits until its end.
const pageSize = 4096

// adler32 is the Adler-32 checksum of each page.
//
//volley:kernel
func adler32(it volley.Item, data []byte, checksums []uint32) {
	const modulus = 65521
	a, b := uint32(1), uint32(0)
	for _, c := range data[it.X*pageSize : (it.X+1)*pageSize] {
		a += uint32(c)
		b += a
	}
	checksums[it.X] = (b%modulus)<<16 | a%modulus
}
