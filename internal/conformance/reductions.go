package conformance

import "github.com/volley-hpc/volley"

type number interface {
	int8 | uint16 | int32 | uint64 | float32 | float64
}

// cell numbers the items of a range that starts at its origin, X fastest.
func cell(it volley.Item) int { return (it.Z*it.Size().Y+it.Y)*it.Size().X + it.X }

//volley:kernel reduce=sum
func count(volley.Item) int { return 1 }

//volley:kernel reduce=sum
func sumPlaces(it volley.Item) [3]int { return [3]int{it.X, it.Y, it.Z} }

//volley:kernel reduce=sum types=int8,uint16,int32,uint64,float32,float64
func sum[T number](it volley.Item, values []T) T { return values[cell(it)] }

//volley:kernel reduce=min types=int8,uint16,int32,uint64,float32,float64
func least[T number](it volley.Item, values []T) T { return values[cell(it)] }

//volley:kernel reduce=max types=int8,uint16,int32,uint64,float32,float64
func greatest[T number](it volley.Item, values []T) T { return values[cell(it)] }

//volley:kernel reduce=argmin types=int8,uint16,int32,uint64,float32,float64
func whereLeast[T number](it volley.Item, values []T) T { return values[cell(it)] }

//volley:kernel reduce=argmax types=int8,uint16,int32,uint64,float32,float64
func whereGreatest[T number](it volley.Item, values []T) T { return values[cell(it)] }

//volley:kernel reduce=argmin
func nearest(it volley.Item, x, y int) int { return max(it.X-x, x-it.X) + max(it.Y-y, y-it.Y) }

type moments struct {
	count   int32
	sum     float64
	squares [2]float32
}

//volley:kernel reduce=sum
func measure(it volley.Item, values []float32) moments {
	v := values[cell(it)]
	if v < 0 {
		return moments{}
	}
	return moments{1, float64(v), [2]float32{v * v, -v}}
}

// An interval's zero value is not the identity of hull.
type interval struct{ low, high int32 }

func hull(a, b interval) interval { return interval{min(a.low, b.low), max(a.high, b.high)} }

//volley:kernel reduce=hull
func bounds(it volley.Item, values []int32) interval {
	v := values[cell(it)]
	return interval{v, v}
}

//volley:kernel reduce=sum along=X
func rowSums(it volley.Item, values []float32) float32 { return values[cell(it)] }

//volley:kernel reduce=min along=X
func rowLeast(it volley.Item, values []float32) float32 { return values[cell(it)] }

//volley:kernel reduce=argmax along=X
func rowWhereGreatest(it volley.Item, values []float32) float32 { return values[cell(it)] }

//volley:kernel reduce=hull along=X
func rowBounds(it volley.Item, values []int32) interval {
	v := values[cell(it)]
	return interval{v, v}
}

//volley:kernel
func histogram(it volley.Item, bytes []uint8, bins []uint32) {
	bins[bytes[it.X]]++
}

//volley:kernel types=int8,uint16,int32,uint64,float32,float64
func tally[T number](it volley.Item, keys []int32, values, totals []T) {
	if key := keys[it.X]; key >= 0 {
		totals[key] += values[it.X]
	} else {
		totals[0] -= values[it.X]
	}
}

//volley:kernel
func margins(it volley.Item, values, columns, rows, all []int32) {
	v := values[cell(it)]
	columns[it.X] += v
	rows[it.Y] += v
	all[0] += v
}
