package kernels

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/testdevices"
	"github.com/volley-hpc/volley/vec"
)

const items = 211

// vectors have small whole elements, whose products are exact whether they fuse or not.
func vectors[V vec.Vector[T], T vec.Number](r *rand.Rand) []V {
	all := make([]V, items)
	for i := 1; i < len(all); i++ {
		for j := range len(all[i]) {
			all[i][j] = T(r.IntN(60) - 20)
		}
	}
	return all
}

func agree[A vec.Vector[T], B vec.Vector[U], Out any, T, U vec.Number](
	t *testing.T, plain func(volley.Item, []A, []B, []Out), launch func(context.Context, volley.Range, []A, []B, []Out) error,
) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	a, b, want := vectors[A](r), vectors[B](r), make([]Out, items)
	for i := range want {
		plain(volley.Over(items).Item(i), a, b, want)
	}
	for _, device := range testdevices.All() {
		got := make([]Out, items)
		if err := launch(t.Context(), volley.Over(items).On(device), a, b, got); err != nil {
			t.Fatal(err)
		}
		for i := range want {
			if fmt.Sprint(got[i]) != fmt.Sprint(want[i]) { // as text, the two zeros differ
				t.Errorf("on %s, for %v and %v:\ngot  %v\nwant %v", device.Name(), a[i], b[i], got[i], want[i])
				break
			}
		}
	}
}

func TestKernelsAgreeWithPlainGo(t *testing.T) {
	agree(t, two[uint64], twoUint64Kernel.Run)
	agree(t, two[float64], twoFloat64Kernel.Run)
	agree(t, three, threeKernel.Run)
	agree(t, four, fourKernel.Run)
	agree(t, eight, eightKernel.Run)
	agree(t, sixteen, sixteenKernel.Run)
	agree(t, geometry[float32], geometryFloat32Kernel.Run)
	agree(t, geometry[float64], geometryFloat64Kernel.Run)
	agree(t, shuffle, shuffleKernel.Run)
	agree(t, convert, convertKernel.Run)
}

func TestLoadsStoresAndSums(t *testing.T) {
	var src, want []float32
	var wantSum vec.V3[float32]
	for _, v := range vectors[vec.V3[float32]](rand.New(rand.NewPCG(1, 2))) {
		src, want, wantSum = append(src, v[:]...), append(want, v[2], v[0], v[1]), vec.Add(wantSum, v)
	}
	for _, device := range testdevices.All() {
		all, got := volley.Over(items).On(device), slices.Clone(src)
		if sum, err := packedKernel.Run(t.Context(), all, got, got); err != nil || sum != wantSum || !slices.Equal(got, want) {
			t.Errorf("on %s: error %v, sum %v, want %v\ngot  %v\nwant %v", device.Name(), err, sum, wantSum, got, want)
		}
		_, err := packedKernel.Run(t.Context(), all, src[:len(src)-1], got)
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Item.X != items-1 {
			t.Errorf("on %s, a short slice gave %v, want a fault in the last item", device.Name(), err)
		}
	}
}

func TestItemsMayAddToOneVector(t *testing.T) {
	v := slices.Repeat(vectors[vec.V3[float32]](rand.New(rand.NewPCG(1, 2))), 500)
	all, want := volley.Over(len(v)), make([]vec.V3[float32], 3)
	for i := range v {
		deposit(all.Item(i), v, want)
	}
	for _, device := range testdevices.All() {
		got := make([]vec.V3[float32], len(want))
		if err := depositKernel.Run(t.Context(), all.On(device), v, got); err != nil || !slices.Equal(got, want) {
			t.Errorf("on %s: got %v and error %v, want %v", device.Name(), got, err, want)
		}
	}
}
