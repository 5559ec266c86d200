package conformance

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vatomic"
)

//volley:kernel group=16x16
func transposeTiled(it volley.Item, in, out []int32, tile volley.Local[[16][17]int32]) {
	l, g, size := it.Local(), it.Group(), it.Size()
	tile[l.Y][l.X] = in[it.Y*size.X+it.X]
	it.Barrier()
	out[(g.X*16+l.Y)*size.Y+g.Y*16+l.X] = tile[l.X][l.Y]
}

//volley:kernel group=10x10
func multiplyTiled(it volley.Item, n int, a, b []int32, left, right volley.Local[[10][10]int32], out []int32) {
	l := it.Local()
	var sum int32
	for start := 0; start < n; start += 10 {
		left[l.Y][l.X], right[l.Y][l.X] = a[it.Y*n+start+l.X], b[(start+l.Y)*n+it.X]
		it.Barrier()
		for k := range 10 {
			sum += left[l.Y][k] * right[k][l.X]
		}
		it.Barrier()
	}
	out[it.Y*n+it.X] = sum
}

//volley:kernel group=64
func sumByTree(it volley.Item, width int, in, sums []int32, s volley.Local[[64]int32]) {
	i := it.Local().X
	s[i] = in[it.X]
	for half := width / 2; half > 0; half /= 2 {
		it.Barrier()
		if i < half {
			s[i] += s[i+half]
		}
	}
	if i == 0 {
		sums[it.Group().X] = s[0]
	}
}

//volley:kernel group=3x5x2
func scanGroups(it volley.Item, in, out []int64, s volley.Local[[30]int64]) {
	l, g := it.Local(), it.Group()
	i := (l.Z*5+l.Y)*3 + l.X
	at := ((g.Z*it.Size().Y/5+g.Y)*it.Size().X/3+g.X)*30 + i
	v := in[at] + int64(it.X+10*it.Y+100*it.Z)
	for step := 1; step < min(len(in), 30); step *= 2 {
		s[i] = v
		it.Barrier()
		if i >= step {
			v += s[i-step]
		}
		it.Barrier()
	}
	out[at] = v
}

//volley:kernel group=48
func countInGroups(it volley.Item, in []uint8, counts []int32, bins volley.Local[[100]atomic.Int32]) {
	bins[in[it.X]].Add(1)
	it.Barrier()
	for b := it.Local().X; b < len(bins); b += 48 {
		counts[b] += bins[b].Load()
	}
}

// halveUntilSmall repeats until no item of the group is large, and keeps each item's history.
//
//volley:kernel group=12
func halveUntilSmall(it volley.Item, in, out []uint32, large volley.Local[int32]) {
	var seen [40]uint32
	v := in[it.X]
	for rounds := 0; ; rounds++ {
		seen[(int(v%7)+rounds)%40] += v
		v /= 2
		before := *large
		it.Barrier()
		if v > 9 {
			atomic.AddInt32(large, 1)
		}
		it.Barrier()
		if *large == before {
			break
		}
	}
	out[it.X] = seen[it.X%9] + v
}

//volley:kernel group=8
func waitInGroups(it volley.Item, rounds []int) {
	for range rounds[0] {
		it.Barrier()
	}
}

// mirrored returns what the item opposite it in a 10x3x2 group read.
func mirrored(it volley.Item, in []float32, s *[60]float32) float32 {
	l := it.Local()
	i := (l.Z*3+l.Y)*10 + l.X
	s[i] = in[(it.Z*it.Size().Y+it.Y)*it.Size().X+it.X+7]
	it.Barrier()
	return s[59-i]
}

//volley:kernel group=10x3x2 reduce=sum
func sumMirrored(it volley.Item, in []float32, s volley.Local[[60]float32]) float32 {
	return mirrored(it, in, s)
}

//volley:kernel group=10x3x2 reduce=argmax along=X
func bestMirrored(it volley.Item, in []float32, s volley.Local[[60]float32]) float32 {
	return mirrored(it, in, s)
}

//volley:kernel reduce=sum
func sumUngrouped(it volley.Item, in []float32) float32 {
	g := it.Group()
	return in[(g.Z*it.Size().Y+g.Y)*it.Size().X+g.X+it.Local().X]
}

//volley:kernel
func takeTickets(it volley.Item, next []atomic.Int64, owners []int32) {
	if it.X%3 != 0 {
		owners[next[0].Add(1)-1] = int32(it.X)
	}
}

//volley:kernel
func updateAtomically(it volley.Item, in []uint32, products, bounds []uint32, sums []float32) {
	for p := &products[it.X%2]; ; {
		if old := atomic.LoadUint32(p); atomic.CompareAndSwapUint32(p, old, old*(in[it.X]|1)) {
			break
		}
	}
	it.Fence()
	vatomic.Min(&bounds[0], in[it.X])
	vatomic.Max(&bounds[1], in[it.X])
	if vatomic.Add(&sums[0], 1) == 5 {
		sums[1] = 1
	}
}

type palette struct {
	shift  uint8
	levels [64]int16
}

//volley:kernel
func medians(it volley.Item, p palette, in []uint8, out []int16) {
	var window [21]int16
	for n, b := range in[it.X:][:len(window)] {
		v := p.levels[b>>p.shift]
		for ; n > 0 && window[n-1] > v; n-- {
			window[n] = window[n-1]
		}
		window[n] = v
	}
	out[it.X] = window[10]
}

//volley:kernel
func copyRow(it volley.Item, width int, dst, src []int32) {
	copy(dst[it.X*width:][:width-3], src[it.X*width:][:width-3])
}
