// Package names uses every name that generated code would like to.
package names

import (
	"image"

	v "github.com/volley-hpc/volley"

	a "example.com/user/names/a/launch"
	b "example.com/user/names/b/launch"
)

type (
	context      int32
	total        int64
	taskLauncher struct{}
)

var launch, volley, kernel = 1, 2, 3

func min(x, y int) int { return x + y }

//volley:kernel reduce=sum
func task(_ v.Item, ctx, r, n, dst, launch, volley, unsafe, args, isa, status, it, task, _, len, nil, error context) total {
	return total(ctx + r + n + dst + launch + volley + unsafe + args + isa + status + it + task + len + nil + error)
}

//volley:kernel reduce=sum
func unnamed(v.Item, int, []byte) int { return 1 }

//volley:kernel reduce=argmax along=X
func args(it v.Item, dst []float32, n int) float32 { return dst[it.Y*n+it.X] }

//volley:kernel reduce=sum
func foreign(it v.Item, scale a.Scale, limits a.Pair[float32], x []float32) b.Count {
	y := x[it.X]*float32(scale) + float32(a.Offset)
	return b.Hit(limits.A <= y && y < limits.B)
}

//volley:kernel
func gray(it v.Item, image *image.Gray, shade []uint8) {
	image.Pix[it.Y*image.Stride+it.X] = shade[it.X] + "\x00\xff%$n\""[it.Y]
}

//volley:kernel reduce=sum types=int8,float64
func größe[T int8 | float64](it v.Item, x []T, z complex64) T { return x[it.X] + T(imag(z)) }

//volley:kernel reduce=sum
func pick(it v.Item, table *[40]int32) int32 { return table[it.X] + (*shared)[it.X] }

var shared = &[20]int32{1, 2, 3}

//volley:kernel
func square(it v.Item, x []int32) { x[it.X] = int32(it.X * it.X) }

// squares is made by one kernel and read by another, before init runs.
var (
	sumOfSquares = lookUpKernel.Call(4)
	squares      = func() []int32 {
		x := make([]int32, 4)
		squareKernel.Call(4, x)
		return x
	}()
)

//volley:kernel reduce=sum
func lookUp(it v.Item) int32 { return squares[it.X] * int32(kernel) }
