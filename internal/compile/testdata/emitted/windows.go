package emitted

import (
	"math"

	"github.com/volley-hpc/volley"
)

// Stencils and windows, which have interiors.

// optimised lacks loop
// fast lacks check|(min|max) v\d+ item.X
// avx2 has VPADDW
// avx512 lacks VPMULL[DQ]
//
//volley:kernel
func blur(it volley.Item, n int, in, out []byte) {
	weight, sum := [3]int{3, 10, 3}, 0
	for dy := range 3 {
		for dx := range 3 {
			sum += weight[dy] * weight[dx] * int(in[min(max(it.Y+dy-1, 0), n-1)*n+min(max(it.X+dx-1, 0), n-1)])
		}
	}
	out[it.Y*n+it.X] = byte(sum >> 8)
}

// fast lacks check|if|rem
//
//volley:kernel
func periodic(it volley.Item, n int32, u, next []float32) {
	if i := int32(it.X); i < n {
		next[i] = u[(i+1)%n] - u[(i+n-1)%n]
	}
}

// A check under a uniform condition is assumed only where that holds.
//
// fast lacks check
// interior has select
//
//volley:kernel
func optionalBias(it volley.Item, biased bool, x, bias, out []float32) {
	v := x[it.X]
	if biased {
		v += bias[it.X]
	}
	out[it.X] = v
}

// fast lacks check
// avx2 has VPMOVZXBD
// avx512 has VPMOVZXBD
//
//volley:kernel
func boxSum(it volley.Item, n, radius int, in []byte, out []float32) {
	sum := 0
	for dy := -radius; dy <= radius; dy++ {
		for dx := range radius {
			sum += int(in[min(max(it.Y+dy, 0), n-1)*n+it.X+dx])
		}
	}
	out[it.Y*n+it.X] = float32(sum)
}

// fast lacks check|div|rem
//
//volley:kernel
func rowAbove(it volley.Item, w int, in, out []float32) {
	y, x := it.X/w, it.X%w
	out[it.X] = in[(y+1)*w+x]
}

// optimised lacks loop
//
//volley:kernel
func median(it volley.Item, in [][9]uint8, out []uint8) {
	v := in[it.X]
	for i := 1; i < len(v); i++ {
		for j := i; j > 0 && v[j] < v[j-1]; j-- {
			v[j], v[j-1] = v[j-1], v[j]
		}
	}
	out[it.X] = v[4]
}

// optimised lacks loop
//
//volley:kernel
func smear(it volley.Item, v []uint32) {
	for s := 1; s < 32; s *= 2 {
		v[it.X] |= v[it.X] >> s
	}
}

// wide lacks loop
//
//volley:kernel
func window(it volley.Item, in, out []float32) {
	var sum float32
	for k := max(it.X-2, 0); k <= min(it.X+2, len(in)-1); k++ {
		sum += in[k]
	}
	out[it.X] = sum
}

// fast lacks and
//
//volley:kernel
func ring(it volley.Item, mask int, in, out []float32) { out[it.X] = in[(it.X+1)&mask] }

// wide lacks (?s)loop.*load.*load
//
//volley:kernel
func placeOfGreatest(it volley.Item, w, h int, in []float32, out []int) {
	best := 0
	for k := range h {
		if in[k*w+it.X] > in[best*w+it.X] {
			best = k
		}
	}
	out[it.X] = best
}

// wide lacks (?s)loop.*check
//
//volley:kernel
func stepsOfFour(it volley.Item, w int, pixels, out []uint8) {
	row, at := pixels[it.X*w*4:][:w*4], 0
	for i := 0; i < len(row); i += 4 {
		out[it.X*w+at] = row[i]/2 + row[i+1]/2
		at++
	}
}

// avx512 has gang 1x1
// avx512 has VFMADD\d+PS .*Z\d+
//
//volley:kernel
func filterRow(it volley.Item, w int, taps, in, out []float32) {
	from, to := in[it.X*(w+len(taps)):][:w+len(taps)], out[it.X*w:][:w]
	for x := range to {
		var sum float32
		for d, tap := range taps {
			sum += tap * from[x+d]
		}
		to[x] = sum
	}
}

// avx512 lacks VPCMPQ
//
//volley:kernel
func sumOfOthers(it volley.Item, x, out []float32) {
	var sum float32
	for j, v := range x {
		if j != it.X {
			sum += v * x[it.X]
		}
	}
	out[it.X] = sum
}

// wide has (?s)load buf1 .*load buf1 .*select
// avx512 has gang (32|64)x1
//
//volley:kernel
func upwind(it volley.Item, wind, u, next []float32) {
	from := it.X
	if wind[it.X] < 0 {
		from += 2
	}
	next[it.X] = u[from]
}

// avx512 has VALIGND
// avx2 has VPALIGNR
//
//volley:kernel
func limitedFlux(it volley.Item, u, next []float64) {
	flux := func(i int) float64 { return u[i] * u[i+1] / (1 + u[i]*u[i] + math.Abs(u[i+1])) }
	next[it.X] = flux(it.X+1) - flux(it.X)
}

// alone has (?s)loop.*min.*loop[^m]*store.*loop.*min
// avx512 has gang 1x1
//
//volley:kernel
func smoothRow(it volley.Item, width int, pixels, smooth []float32) {
	row := pixels[it.X*width : (it.X+1)*width]
	for x := range width {
		smooth[it.X*width+x] = row[max(x-1, 0)] + row[x] + row[min(x+1, width-1)]
	}
}

// wide lacks bool = or
//
//volley:kernel
func darkestNear(it volley.Item, width, height, radius int, src, dst []uint8) {
	darkest := uint8(255)
	for y := max(it.Y-radius, 0); y <= min(it.Y+radius, height-1); y++ {
		for x := max(it.X-radius, 0); x <= min(it.X+radius, width-1); x++ {
			darkest = min(darkest, src[y*width+x])
		}
	}
	dst[it.Y*width+it.X] = darkest
}

// fast lacks check site
// interior has = div
// cases has eq arg3 2
//
//volley:kernel
func paddedFilter(it volley.Item, width, height, size, stride, pad int, pixels, weights, out []float32) {
	var sum float32
	for dy := range size {
		for dx := range size {
			if x, y := it.X*stride+dx-pad, it.Y*stride+dy-pad; x >= 0 && x < width && y >= 0 && y < height {
				sum += pixels[y*width+x] * weights[dy*size+dx]
			}
		}
	}
	out[it.Y*it.Size().X+it.X] = sum
}

// fast has remu
//
//volley:kernel
func innerCells(it volley.Item, width int, cells, out []float32) {
	out[it.X] = cells[(it.X/(width-2)+1)*width+it.X%(width-2)+1]
}
