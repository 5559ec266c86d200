package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var searchProblems = []p.Problem{
	p.New("search", "scoreint8", 4000, 500_000, func(n int) p.Job {
		const dim = 192
		signed := func(stream uint32, n int) p.Arg {
			return p.In(workload.Fill(n, func(i int) int8 { return int8(workload.Hash(stream, i)) }))
		}
		return p.Launch(scoreInt8Kernel, p.Over(n), p.Value(dim), signed(1, dim), signed(2, n*dim), p.Exact[int32](n))
	}),
	p.New("search", "distance", 2000, 200_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(distanceKernel, p.Over(n), p.Value(dim), p.Between(1, dim, 0, 1), p.Between(2, n*dim, 0, 1), p.Floats(n))
	}),
	p.New("search", "hamming", 1<<15, 3_000_000, func(n int) p.Job {
		codes := workload.Fill(n, func(i int) code { return code{p.Word(2, i), p.Word(3, i), p.Word(4, i), p.Word(5, i)} })
		return p.Launch(hammingKernel, p.Over(n), p.Words(1, 4), p.In(codes), p.Exact[int32](n))
	}),
	p.New("search", "nearest", 10_000, 2_000_000, func(n int) p.Job {
		const k = 32
		return p.Launch(nearestKernel, p.Over(n), p.Value(k), points(1, k), points(2, n), p.Exact[int32](n))
	}),
	p.New("search", "cosine", 750, 60_000, func(n int) p.Job {
		const dim = 384
		return p.Launch(cosineKernel, p.Over(n), p.Value(dim), p.Between(1, dim, -0.09, 0.09), p.Between(2, n*dim, -1, 1), p.Floats(n))
	}),
	p.New("search", "quantised", 30_000, 6_000_000, func(n int) p.Job {
		return p.Launch(quantisedKernel, p.Over(n), p.Between(1, subspaces*256, 0, 1), p.Bytes(2, n*subspaces), p.Floats(n))
	}),
	p.New("search", "centroids", 50_000, 5_000_000, func(n int) p.Job {
		const k = 64
		cluster := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(2, i) % k) })
		return p.Launch(centroidsKernel, p.Over(n), points(1, n), p.In(cluster), p.Sums(make([]centroid, k)).Within(1e-4))
	}),
	p.New("search", "absmax", 256, 25_000, func(n int) p.Job {
		const dim = 768
		return p.Launch(absmaxKernel, p.Over(n), p.Value(dim), p.Between(1, n*dim, -1, 1), p.Exact[int8](n*dim), p.Exact[float32](n))
	}),
	p.New("search_svml", "haversine", 1<<14, 4_000_000, func(n int) p.Job {
		places := workload.Fill(n, func(i int) place { return place{between(1, i, -60, 70), between(2, i, -180, 180)} })
		return p.Launch(haversineKernel, p.Over(n), p.Value(48.85), p.Value(2.35), p.In(places), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("search", "sparsedot", 256, 100_000, func(n int) p.Job {
		const length = 32
		offsets := make([]int32, n+1)
		var terms []term
		for i := range n {
			terms = appendTerms(terms, 1, 24+int(workload.Hash(3, i)%64))
			offsets[i+1] = int32(len(terms))
		}
		return p.Launch(sparseDotKernel, p.Over(n), p.Value(length), p.In(appendTerms(nil, 4, length)), p.In(offsets), p.In(terms), p.Floats(n))
	}),
	p.New("search", "maxsim", 128, 4000, func(n int) p.Job {
		const dim, queryTokens = 96, 32
		offsets := ragged(1, n, 12, 36)
		return p.Launch(maxSimKernel, p.Over(n), p.Value(dim), p.Value(queryTokens), p.Between(2, queryTokens*dim, -0.2, 0.2),
			p.In(offsets), p.Between(3, int(offsets[n])*dim, -0.2, 0.2), p.Floats(n))
	}),
	p.New("search", "levenshtein", 4096, 1_000_000, func(n int) p.Job {
		const query, letters = "accomodation", "aacdeeiilmnoorst"
		offsets := ragged(1, n, 3, 16)
		text := workload.Fill(int(offsets[n]), func(i int) byte { return letters[workload.Hash(2, i)>>28] })
		return p.Launch(levenshteinKernel, p.Over(n), p.Value(len(query)), p.In([]byte(query)), p.In(offsets), p.In(text), p.Exact[int32](n))
	}),
	p.New("search", "topk", 64, 12_000, func(queries int) p.Job {
		const candidates = 2000
		return p.Launch(topKKernel, p.Over(queries), p.Value(candidates), p.Between(1, queries*candidates, -1, 1), p.Exact[int32](queries*kept))
	}),
	p.New("search", "bm25", 1<<14, 10_000_000, func(n int) p.Job {
		counts := workload.Fill(n*queryTerms, func(i int) uint8 { return uint8(max(workload.Hash(1, i)%16, 7) - 7) })
		lengths := workload.Fill(n, func(i int) int32 { return int32(100 + workload.Hash(2, i)%600) })
		return p.Launch(bm25Kernel, p.Over(n), p.Value[float32](400), p.Between(3, queryTerms, 0.5, 8), p.In(counts), p.In(lengths), p.Floats(n))
	}),
	p.New("search_svml", "jensenshannon", 1024, 160_000, func(n int) p.Job {
		const topics = 128
		return p.Launch(jensenShannonKernel, p.Over(n), p.Value(topics), p.In(distributions(1, 1, topics)), p.In(distributions(2, n, topics)), p.Floats(n))
	}),
	p.New("search", "rerank", 1024, 100_000, func(n int) p.Job {
		const dim = 384
		stored := 2 * n
		vectors := workload.Fill(stored*dim, func(i int) bfloat16 { return bfloat16(math.Float32bits(float32(between(2, i, -0.1, 0.1))) >> 16) })
		candidates := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(3, i) % uint32(stored)) })
		return p.Launch(rerankKernel, p.Over(n), p.Value(dim), p.Between(1, dim, -1, 1), p.In(vectors), p.In(candidates), p.Floats(n))
	}),
	p.New("search", "normalise", 256, 50_000, func(n int) p.Job {
		const dim = 384
		return p.Launch(normaliseKernel, p.Over(n), p.Value(dim), p.Between(1, n*dim, -1, 1), p.Floats(n*dim))
	}),
	p.New("search", "hyperplanes", 1024, 100_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(hyperplanesKernel, p.Over(n), p.Value(dim), coarseNumbers(1, 64*dim), coarseNumbers(2, n*dim), p.Exact[uint64](n))
	}),
	p.New("search", "mahalanobis", 2048, 500_000, func(n int) p.Job {
		const dim = 32
		inverse := workload.Fill(dim*dim, func(i int) float32 { return float32(math.Pow(0.5, math.Abs(float64(i/dim-i%dim)))) })
		return p.Launch(mahalanobisKernel, p.Over(n), p.Value(dim), p.In(inverse), p.Between(1, dim, -1, 1), p.Between(2, n*dim, -1, 1), p.Floats(n))
	}),
	p.New("search", "dtw", 1024, 100_000, func(n int) p.Job {
		return p.Launch(dtwKernel, p.Over(n), p.Between(1, seriesLength, -2, 2), p.Between(2, n*seriesLength, -2, 2), p.Floats(n))
	}),
	p.New("search", "tanimoto", 2048, 400_000, func(n int) p.Job {
		query := sparseFingerprint(n)
		return p.Launch(tanimotoKernel, p.Over(n), p.In(query[:]), p.In(workload.Fill(n, sparseFingerprint)), p.Floats(n))
	}),
	p.New("search", "sq8", 4096, 1_000_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(sq8Kernel, p.Over(n), p.Value(dim), p.Between(1, dim, -1, 1), p.Between(2, dim, -1.2, -0.8), p.Between(3, dim, 0.006, 0.01),
			p.Bytes(4, n*dim), p.Floats(n))
	}),
	p.New("search", "gower", 2048, 500_000, func(n int) p.Job {
		const dim = 64
		features := workload.Fill(dim, func(d int) feature {
			return feature{Range: float32(between(1, d, 1, 100)), Categorical: workload.Hash(2, d)%3 == 0}
		})
		return p.Launch(gowerKernel, p.Over(n), p.Value(dim), p.In(features), p.In(mixedRecords(3, 1, features)), p.In(mixedRecords(5, n, features)), p.Floats(n))
	}),
	p.New("search", "earthmover", 2048, 500_000, func(n int) p.Job {
		const bins = 64
		return p.Launch(earthMoverKernel, p.Over(n), p.Value(bins), p.In(histograms(1, 1, bins)), p.In(histograms(2, n, bins)), p.Floats(n))
	}),
}

// appendTerms adds one embedding, whose IDs rise to about 1,000. It draws on the given stream and the next.
func appendTerms(terms []term, stream uint32, length int) []term {
	var id int32
	for range length {
		id += 1 + int32(workload.Hash(stream, len(terms))%uint32(2000/length))
		terms = append(terms, term{id, workload.Unit(stream+1, len(terms))})
	}
	return terms
}

// distributions returns n rows that each sum to 1. A tenth of the shares are 0.
func distributions(stream uint32, n, topics int) []float32 {
	shares := workload.Fill(n*topics, func(i int) float32 { return max(workload.Unit(stream, i)-0.1, 0) })
	for i := range n {
		row := shares[i*topics : (i+1)*topics]
		var total float32
		for _, share := range row {
			total += share
		}
		for k := range row {
			row[k] /= total
		}
	}
	return shares
}

// coarseNumbers have so few bits that their dot products are exact, in any order.
func coarseNumbers(stream uint32, n int) p.Arg {
	return p.In(workload.Fill(n, func(i int) float32 { return float32(int8(workload.Hash(stream, i))) / 128 }))
}

// sparseFingerprint returns a fingerprint with an eighth of its bits set.
func sparseFingerprint(i int) (f fingerprint) {
	for k := range f {
		at := i*len(f) + k
		f[k] = p.Word(1, at) & p.Word(2, at) & p.Word(3, at)
	}
	return f
}

// mixedRecords takes two streams. One value in ten is missing.
func mixedRecords(stream uint32, n int, features []feature) []float32 {
	return workload.Fill(n*len(features), func(i int) float32 {
		f := features[i%len(features)]
		switch {
		case workload.Hash(stream+1, i)%10 == 0:
			return float32(math.NaN())
		case f.Categorical:
			return float32(workload.Hash(stream, i) % 4)
		}
		return f.Range * workload.Unit(stream, i)
	})
}

// histograms returns n rows that each sum to 1.
func histograms(stream uint32, n, bins int) []float32 {
	masses := workload.Units(stream, n*bins)
	for i := range n {
		row := masses[i*bins:][:bins]
		var total float32
		for _, mass := range row {
			total += mass
		}
		for b := range row {
			row[b] /= total
		}
	}
	return masses
}
