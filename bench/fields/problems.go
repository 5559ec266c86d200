package fields

import (
	"slices"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = slices.Concat(imageProblems, searchProblems, hashingProblems, parsingProblems, bitProblems,
	stencilProblems, particleProblems, signalProblems, financeProblems, neuralProblems, treeProblems, graphicsProblems, geometryProblems,
	databaseProblems, storageProblems, cryptographyProblems, tomographyProblems, geodesyProblems, animationProblems, trackingProblems,
	graphProblems)

func points(stream uint32, n int) p.Arg {
	return p.In(workload.Fill(n, func(i int) point { return coarsePoint(stream, i) }))
}

// coarsePoint has so few bits that arithmetic on it is exact, fused or not, and comparisons have one answer.
func coarsePoint(stream uint32, i int) point {
	h := workload.Hash(stream, i)
	return point{float32(h&255) / 256, float32(h>>8&255) / 256, float32(h>>16&255) / 256}
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

// ragged returns the offsets of n runs, whose lengths are from least to most.
func ragged(stream uint32, n int, least, most uint32) []int32 {
	offsets := make([]int32, n+1)
	for i := range n {
		offsets[i+1] = offsets[i] + int32(least+workload.Hash(stream, i)%(most-least+1))
	}
	return offsets
}

func doubles(stream uint32, n int, least, limit float64) []float64 {
	return workload.Fill(n, func(i int) float64 { return between(stream, i, least, limit) })
}

// offsetsOf returns the offsets of n runs of the given lengths.
func offsetsOf(n int, length func(i int) int) []int32 {
	offsets := make([]int32, n+1)
	for i := range n {
		offsets[i+1] = offsets[i] + int32(length(i))
	}
	return offsets
}
