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

// sumOfNumbers adds up the runs of digits in each text, and skips a letter after each.
//
//volley:kernel
func sumOfNumbers(it volley.Item, offsets []int, text []byte, dst []int) {
	s, sum := text[offsets[it.X]:offsets[it.X+1]], 0
	for i := 0; i < len(s); i++ {
		number := 0
		for ; i < len(s) && s[i]-'0' <= 9; i++ {
			number = 10*number + int(s[i]-'0')
		}
		if sum += number; i+1 < len(s) && s[i+1] == '-' {
			sum, i = -sum, i+1
		}
	}
	dst[it.X] = sum
}

//volley:kernel
func toneCurve(it volley.Item, width int, knee float32, levels []int8, dst []float32) {
	x := float32(levels[it.Y*width+it.X])
	dst[it.Y*width+it.X] = float32(x/knee) / (float32(knee/x) + float32(x/3) + float32(7/(x+knee)))
}
