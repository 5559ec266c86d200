package fields

import (
	"math/bits"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var cryptographyProblems = []p.Problem{
	p.New("cryptography", "ntt", 256, 50_000, func(n int) p.Job {
		polynomials := workload.Fill(n*degree, func(i int) uint16 { return uint16(workload.Hash(1, i) % prime) })
		return p.Launch(nttKernel, p.Over(n), p.In(roots()), p.In(polynomials), p.Exact[uint16](n*degree))
	}),
}

// roots returns the powers of 17, in bit-reversed order.
func roots() []uint16 {
	zetas, power := make([]uint16, degree/2), uint16(1)
	for i := range zetas {
		zetas[bits.Reverse8(uint8(i))>>1] = power
		power = power * 17 % prime
	}
	return zetas
}
