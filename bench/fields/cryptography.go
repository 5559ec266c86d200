package fields

import "github.com/volley-hpc/volley"

const degree, prime = 256, 3329

// ntt is ML-KEM's number-theoretic transform of each polynomial, as FIPS 203 gives it. Coefficients are below the prime.
//
//volley:kernel
func ntt(it volley.Item, zetas, polynomials, transforms []uint16) {
	f := transforms[it.X*degree : (it.X+1)*degree]
	for j := range f {
		f[j] = polynomials[it.X*degree+j]
	}
	k := 1
	for length := degree / 2; length >= 2; length /= 2 {
		for start := 0; start < degree; start += 2 * length {
			zeta := uint32(zetas[k])
			k++
			for j := start; j < start+length; j++ {
				t := uint16(zeta * uint32(f[j+length]) % prime)
				f[j+length] = (f[j] + prime - t) % prime
				f[j] = (f[j] + t) % prime
			}
		}
	}
}
