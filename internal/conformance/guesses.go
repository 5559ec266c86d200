package conformance

import "github.com/volley-hpc/volley"

// These kernels are fast on guesses that the tests make fail.

//volley:kernel
func handOn(it volley.Item, dst, src []int32) {
	for c := range 3 {
		dst[8*it.X+c+1] = src[8*it.X+c] + 1
	}
}

//volley:kernel
func doubleRows(it volley.Item, pitch, width int, dst, src []float32) {
	for k := range width {
		dst[it.X*pitch+k] = 2 * src[it.X*pitch+k]
	}
}

//volley:kernel reduce=sum
func extendRow(it volley.Item, pitch, distance int, rows []uint8) (total int) {
	row := rows[it.X*pitch:][:pitch]
	for k := range pitch - distance {
		row[k+distance] = row[k] + 1
		total += int(row[k])
	}
	return total
}

//volley:kernel
func translate(it volley.Item, table, dst, src []uint8) {
	dst[it.X] = table[src[it.X]]
}

//volley:kernel
func sampleAt(it volley.Item, width int, places []float32, dst, image []uint8) {
	x, y := min(int(places[2*it.X]), width-1), min(int(places[2*it.X+1]), len(image)/width-1)
	dst[it.X] = image[y*width+x]
}

//volley:kernel
func sparseRows(it volley.Item, starts []int32, values, dst []float32) {
	var total float32
	for k := starts[it.X]; k < starts[it.X+1]; k++ {
		total = float32(0.5*total) + values[k]
	}
	dst[it.X] = total
}

//volley:kernel
func multiply(it volley.Item, depth int, a, b, dst []float32) {
	size := it.Size()
	var total float32
	for k := range depth {
		total += a[it.Y*depth+k] * b[(it.Z*depth+k)*size.X+it.X]
	}
	dst[cell(it)] = total
}

// multiplyRows has a row of b for each X, and leaves out the first few of each.
//
//volley:kernel types=float32,float64,int32
func multiplyRows[T float32 | float64 | int32](it volley.Item, skipped, depth int, a, b, dst []T) {
	var total T
	for k := skipped; k < depth; k++ {
		total += a[it.Y*depth+k] * b[(it.Z*it.Size().X+it.X)*depth+k]
	}
	dst[cell(it)] = total
}

// addProducts lets rows of dst overlap, where pitch is less than the width.
//
//volley:kernel
func addProducts(it volley.Item, pitch, depth int, a, b, dst []int32) {
	for k := range depth {
		dst[it.Y*pitch+it.X] += a[it.Y*depth+k] * b[it.X*depth+k]
	}
}

//volley:kernel reduce=sum
func dotBytes(it volley.Item, a []int8, b []uint8) [3]int32 {
	x, y := int32(a[it.X]), int32(b[it.X])
	return [3]int32{x * x, x * y, y * y}
}

// sumAhead may look ahead only while its loop goes on.
//
//volley:kernel
func sumAhead(it volley.Item, pitch, last int, dst, src []int32) {
	var sum int32
	for k := 0; ; k++ {
		v := src[it.X*pitch+k]
		if sum += v; k >= last {
			break
		}
		if v > 0 {
			sum += src[it.X*pitch+k+3]
		}
	}
	dst[it.X] = sum
}

// sumFromPlace and sumToPlace have loops that the items of a group leave at different times.
//
//volley:kernel group=16
func sumFromPlace(it volley.Item, n int, dst, src []int32) {
	sum, wanted := int32(0), dst[it.X] > 0
	for k := it.Local().X; k < n; k++ {
		if wanted {
			sum += src[k]
		}
	}
	it.Barrier()
	dst[it.X] = sum
}

//volley:kernel group=16
func sumToPlace(it volley.Item, dst, src []int32) {
	sum, wanted := int32(0), dst[it.X] > 0
	for k := range it.Local().X {
		if wanted {
			sum += src[it.X-1-k]
		}
	}
	it.Barrier()
	dst[it.X] = sum
}

// sumFew has a loop that is unrolled by its second counter, after its load is known to be in bounds.
//
//volley:kernel
func sumFew(it volley.Item, n int, dst, src []int32) {
	var sum int32
	for i, j := 0, it.X; i < n; i, j = i+1, j+1 {
		if j >= it.X+3 {
			break
		}
		sum += src[i]
	}
	dst[it.X] = sum
}

// appendPositive indexes by an element that its loop keeps storing to.
//
//volley:kernel
func appendPositive(it volley.Item, n int, ends []int, dst, src []int32) {
	for k := range n {
		if v := src[it.X+k]; v > 0 {
			dst[ends[it.X]] = v
			ends[it.X]++
		}
	}
}

// clearSome stores under a condition that only its wide body does without.
//
//volley:kernel
func clearSome(it volley.Item, depth int, cleared []bool, a, b, pairs, dst []uint32) {
	width := it.Size().X
	i := it.Y*width + it.X
	pairs[2*i] = 7
	if cleared[i] {
		pairs[2*i] = 0
	}
	var sum uint32
	for k := range depth {
		sum += a[it.Y*depth+k] * b[k*width+it.X]
	}
	dst[i] = sum
}

// taps looks constant: only a test changes it.
var taps = [2]struct {
	at     int
	weight float32
}{{0, 1}, {1, 0}}

//volley:kernel
func tapped(it volley.Item, dst, src []float32) {
	dst[it.X] = src[it.X+taps[0].at]*taps[0].weight + taps[1].weight/src[it.X+taps[1].at]
}
