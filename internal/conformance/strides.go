package conformance

import "github.com/volley-hpc/volley"

//volley:kernel
func axpyWithSteps(it volley.Item, xStep int32, yStep int, x, y []int32) {
	y[it.X*yStep] += 3 * x[it.X*int(xStep)]
}

//volley:kernel
func reverseChannels(it volley.Item, channels int, pixels, reversed []uint8) {
	for c, level := range pixels[it.X*channels : (it.X+1)*channels] {
		reversed[(it.X+1)*channels-1-c] = level
	}
}

// smear adds each record to its own place and one further, which the next item shares.
//
//volley:kernel
func smear(it volley.Item, size int, records, sums []int32) {
	for k := range size + 1 {
		sums[it.X*size+k] += records[it.X*size+min(k, size-1)]
	}
}

//volley:kernel
func shrink(it volley.Item, factor int, pixels, small []int32) {
	width, sum := it.Size().X, int32(0)
	for y := range factor {
		for x := range factor {
			sum = 3*sum + pixels[(it.Y*factor+y)*width*factor+it.X*factor+x]
		}
	}
	small[it.Y*width+it.X] = sum
}

func squaredLength(point []float32) (sum float32) {
	for _, v := range point {
		sum += float32(v * v)
	}
	return sum
}

//volley:kernel reduce=sum
func sumOfLengths(it volley.Item, dimensions int, points []float32) float32 {
	return squaredLength(points[it.X*dimensions : (it.X+1)*dimensions])
}

//volley:kernel reduce=argmax
func farthest(it volley.Item, dimensions int, points []float32) float32 {
	return squaredLength(points[it.X*dimensions : (it.X+1)*dimensions])
}
