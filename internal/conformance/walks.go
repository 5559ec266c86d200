package conformance

import "github.com/volley-hpc/volley"

// These kernels walk along memory of their own, which vector code reads ahead of them or out of order.

//volley:kernel
func hashUpToZero(it volley.Item, offsets []int32, text []byte, dst []uint32) {
	hash := uint32(1)
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		if c == 0 {
			break
		}
		hash = (hash ^ uint32(c)) * 16777619
	}
	dst[it.X] = hash
}

//volley:kernel
func chosenVolume(it volley.Item, chosen []int32, boxes [][3]float32, dst []float32) {
	box := boxes[chosen[it.X]]
	dst[it.X] = box[0] * box[1] / box[2]
}

// rowExtremes keeps the first of two zeros with an if, and lets a NaN win with min.
//
//volley:kernel
func rowExtremes(it volley.Item, n int, rows, peaks, lows []float32) {
	peak, low := rows[it.X*n], rows[it.X*n]
	for _, v := range rows[it.X*n:][:n] {
		if v > peak {
			peak = v
		}
		low = min(low, v)
	}
	peaks[it.X], lows[it.X] = peak, low
}

//volley:kernel
func sparseProduct(it volley.Item, starts, columns []int32, values, x, dst []float32) {
	var sum float32
	for k := starts[it.X]; k < starts[it.X+1]; k++ {
		sum += values[k] * x[columns[k]]
	}
	if sum < 0 {
		panic("negative")
	}
	dst[it.X] = sum
}

//volley:kernel
func shareOut(it volley.Item, cells []int32, masses, parts, grid []float32) {
	cell := int(cells[it.X])
	grid[cell] += masses[it.X]
	grid[cell+1] += masses[it.X] * parts[it.X]
}
