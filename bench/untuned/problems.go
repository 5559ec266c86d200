package untuned

import (
	"encoding/base64"
	"math"
	"math/bits"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "paeth", 300, 3600, func(width int) p.Job {
		stride, height := 4*width, width*3/4
		return p.Launch(paethKernel, p.Over(stride, height), p.Value(stride), p.Bytes(1, stride*height), p.Exact[uint8](stride*height))
	}),
	p.New("untuned", "hyperplanes", 1024, 100_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(hyperplanesKernel, p.Over(n), p.Value(dim), coarseNumbers(1, 64*dim), coarseNumbers(2, n*dim), p.Exact[uint64](n))
	}),
	p.New("untuned", "md5", 512, 60_000, func(n int) p.Job {
		return p.Launch(md5Kernel, p.Over(n), p.Bytes(1, n*chunkSize), p.Exact[[4]uint32](n))
	}),
	p.New("untuned", "unbase64", 1<<16, 12_000_000, func(n int) p.Job {
		text := base64.StdEncoding.AppendEncode(nil, workload.Bytes(1, 3*n))
		for i := range n / 1000 {
			text[workload.Hash(2, i)%uint32(len(text))] = byte(workload.Hash(3, i))
		}
		return p.Launch(unbase64Kernel, p.Over(n), p.In(text), p.Exact[byte](3*n), p.Result[int]())
	}),
	p.New("untuned", "nucleotides", 1<<14, 2_500_000, func(n int) p.Job {
		const letters = "ACGTACGTACGTacgtacgtN"
		bases := workload.Fill(32*n, func(i int) byte { return letters[workload.Hash(1, i)%uint32(len(letters))] })
		return p.Launch(nucleotidesKernel, p.Over(n), p.In(bases), p.Exact[uint64](n))
	}),
	p.New("untuned", "cahnhilliard", 200, 2500, func(n int) p.Job {
		now := workload.Fill((n+4)*(n+4), func(i int) float64 { return between(1, i, -1, 1) })
		return p.Launch(cahnHilliardKernel, p.Over(n, n), p.Value(n), p.Value(0.01), p.Value(0.5), p.In(now), p.Exact[float64](len(now)).Within(1e-13))
	}),
	p.New("untuned", "boids", 512, 8192, func(n int) p.Job {
		// Places have so few bits that distances are exact, fused or not.
		place := func(stream uint32, i int) float32 { return float32(workload.Hash(stream, i)%2048) / 4 }
		flock := workload.Fill(n, func(i int) boid {
			return boid{place(1, i), place(2, i), float32(between(3, i, -5, 5)), float32(between(4, i, -5, 5))}
		})
		return p.Launch(boidsKernel, p.Over(n), p.Value(n), p.In(flock), p.Exact[boid](n).Within(1e-5))
	}),
	p.New("untuned_svml", "swaps", 2048, 400_000, func(n int) p.Job {
		curve := workload.Fill(33, func(year int) float64 { return 0.045 - 0.02*math.Exp(-float64(year)/5) })
		book := workload.Fill(n, func(i int) swap {
			years := []int64{1, 2, 3, 5, 5, 7, 10, 10, 15, 20, 30}[workload.Hash(4, i)%11]
			return swap{between(1, i, 1, 100), between(2, i, 0.02, 0.05), between(3, i, 0, 1), 2 * years}
		})
		return p.Launch(swapsKernel, p.Over(n), p.In(curve), p.In(book), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("untuned", "batchnorm", 384, 4000, func(features int) p.Job {
		samples := features / 2
		return p.Launch(batchNormKernel, p.Over(features), p.Value(samples), p.Value(features),
			p.Between(1, features, 0.5, 1.5), p.Between(2, features, -1, 1), p.Between(3, samples*features, -2, 3), p.Floats(samples*features))
	}),
	p.New("untuned", "ntt", 256, 50_000, func(n int) p.Job {
		polynomials := workload.Fill(n*degree, func(i int) uint16 { return uint16(workload.Hash(1, i) % prime) })
		return p.Launch(nttKernel, p.Over(n), p.In(roots()), p.In(polynomials), p.Exact[uint16](n*degree))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// coarseNumbers have so few bits that their dot products are exact, in any order.
func coarseNumbers(stream uint32, n int) p.Arg {
	return p.In(workload.Fill(n, func(i int) float32 { return float32(int8(workload.Hash(stream, i))) / 128 }))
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
