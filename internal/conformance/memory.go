package conformance

import "github.com/volley-hpc/volley"

type element interface {
	uint8 | int16 | float32 | int64
}

// A shape is a way for an item to find its elements.
type shape int

const (
	contiguous shape = iota
	reversed
	everySecond
	everyThird
	guarded
	clamped
	masked
	gathered
	scattered
	shapes
)

// move copies elements of src to dst. Only the chosen shape's accesses may happen.
//
//volley:kernel types=uint8,int16,float32,int64
func move[T element](it volley.Item, how shape, index []int32, dst, src []T) {
	i := it.X
	switch how {
	case contiguous:
		dst[i] = src[i]
	case reversed:
		dst[len(dst)-1-i] = src[len(src)-1-i]
	case everySecond:
		dst[2*i] = src[2*i]
	case everyThird:
		dst[3*i] = src[3*i]
	case guarded:
		if i > 0 && i+1 < len(src) {
			dst[i] = src[i-1] + src[i+1]
		}
	case clamped:
		dst[i] = src[max(i-1, 0)] + src[min(i+1, len(src)-1)]
	case masked:
		if index[i] >= 0 {
			dst[i] = src[i]
		}
	case gathered:
		dst[i] = src[index[i]]
	case scattered:
		dst[index[i]] = src[i]
	}
}

//volley:kernel types=uint8,int16,float32,int64
func forward[T element](it volley.Item, dst, src []T) {
	dst[it.X] = src[it.X] + 1
}

//volley:kernel types=uint8,int16,float32,int64
func backward[T element](it volley.Item, dst, src []T) {
	dst[it.X] = src[len(src)-1-it.X]
}

//volley:kernel types=uint8,int16,float32,int64
func stride[T element](it volley.Item, dst, src []T) {
	dst[3*it.X] = src[2*it.X]
}

//volley:kernel types=uint8,int16,float32,int64
func keepPositive[T element](it volley.Item, dst, src []T) {
	if v := src[it.X]; v > 0 {
		dst[it.X] = v
	}
}

//volley:kernel types=uint8,int16,float32,int64
func gather[T element](it volley.Item, index []int, dst, src []T) {
	dst[it.X] = src[index[it.X]]
}

//volley:kernel types=uint8,int16,float32,int64
func gatherUnsigned[T element](it volley.Item, index []uint32, dst, src []T) {
	dst[it.X] = src[index[it.X]]
}

//volley:kernel types=uint8,int16,float32,int64
func scatter[T element](it volley.Item, index []int, dst, src []T) {
	dst[index[it.X]] = src[it.X]
}

type particle struct {
	position float32
	kind     uint8
	charge   int16
}

//volley:kernel
func charges(it volley.Item, dst []float32, src []particle) {
	p := src[it.X]
	dst[it.X] = p.position + float32(p.charge) + float32(p.kind)
}

//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

//volley:kernel
func copyRows(it volley.Item, pitch int, dst, src []uint8) {
	dst[it.Y*pitch+it.X] = src[it.Y*pitch+it.X]
}

//volley:kernel
func smooth(it volley.Item, dst, src []float32) {
	dst[it.X] = src[it.X] + src[it.X+1]
}
