package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// perlin draws a terrain from octaves of Perlin's gradient noise. The table is a permutation of the bytes, twice over.
//
//volley:kernel
func perlin(it volley.Item, width, octaves int, frequency float32, table []uint8, heights []float32) {
	x, y := float32(it.X)*frequency, float32(it.Y)*frequency
	sum, amplitude := float32(0), float32(1)
	for range octaves {
		sum += amplitude * noise(table, x, y)
		x, y, amplitude = 2*x, 2*y, amplitude/2
	}
	heights[it.Y*width+it.X] = sum
}

func noise(table []uint8, x, y float32) float32 {
	left, top := float32(math.Floor(float64(x))), float32(math.Floor(float64(y)))
	column, row := int(left)&255, int(top)&255
	x, y = x-left, y-top
	a, b := int(table[column])+row, int(table[column+1])+row
	upper := lerp(slope(table[a], x, y), slope(table[b], x-1, y), fade(x))
	lower := lerp(slope(table[a+1], x, y-1), slope(table[b+1], x-1, y-1), fade(x))
	return lerp(upper, lower, fade(y))
}

// slope is the rise to (x, y) along the diagonal that the hash picks.
func slope(hash uint8, x, y float32) float32 {
	if hash&1 != 0 {
		x = -x
	}
	if hash&2 != 0 {
		y = -y
	}
	return x + y
}

func fade(t float32) float32 { return t * t * t * (t*(t*6-15) + 10) }
