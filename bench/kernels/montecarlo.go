package kernels

import "github.com/volley-hpc/volley"

// MonteCarlo draws two points of the unit square and counts those in the unit circle.
//
//volley:kernel reduce=sum
func MonteCarlo(it volley.Item) int {
	r := philox([4]uint32{uint32(it.X)}, 1, 2)
	hits := 0
	if inCircle(r[0], r[1]) {
		hits++
	}
	if inCircle(r[2], r[3]) {
		hits++
	}
	return hits
}

// philox is the Philox4x32-10 generator, for a counter and a key.
func philox(c [4]uint32, k0, k1 uint32) [4]uint32 {
	for range 10 {
		p, q := uint64(c[0])*0xD2511F53, uint64(c[2])*0xCD9E8D57
		c = [4]uint32{uint32(q>>32) ^ c[1] ^ k0, uint32(q), uint32(p>>32) ^ c[3] ^ k1, uint32(p)}
		k0 += 0x9E3779B9
		k1 += 0xBB67AE85
	}
	return c
}

func inCircle(a, b uint32) bool {
	x, y := unit(a), unit(b)
	return x*x+y*y < 1
}

// unit maps random bits to [0, 1).
func unit(bits uint32) float32 {
	return float32(bits>>8) / (1 << 24)
}
