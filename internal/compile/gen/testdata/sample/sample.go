// Package sample holds a kernel that uses declarations from several places.
package sample

import (
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/compile/gen/testdata/sample/lib"
)

const (
	one = 1
	two = 2
)

func unused() int { return one }

//volley:kernel types=float32,float64
func scale[T float32 | float64](it volley.Item, gain lib.Gain, x []T) {
	x[it.X] = T(gain.Times(two) * math.Pi)
}
