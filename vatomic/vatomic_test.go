package vatomic_test

import (
	"math"
	"sync"
	"testing"

	"github.com/volley-hpc/volley/vatomic"
)

func contend[T vatomic.Number](t *testing.T) {
	const goroutines, each = 4, 1000
	cells := []T{0, 2 * each * goroutines, 0}
	var running sync.WaitGroup
	for g := range goroutines {
		running.Go(func() {
			for i := range each {
				vatomic.Add(&cells[0], 2)
				vatomic.Min(&cells[1], T(g*each+i+1))
				vatomic.Max(&cells[2], T(g*each+i+1))
			}
		})
	}
	running.Wait()
	if got, want := [3]T(cells), [3]T{2 * goroutines * each, 1, goroutines * each}; got != want {
		t.Errorf("sum, least and greatest are %v, want %v", got, want)
	}
}

func TestNoUpdateIsLost(t *testing.T) {
	t.Run("int32", contend[int32])
	t.Run("uint", contend[uint])
	t.Run("float32", contend[float32])
	t.Run("float64", contend[float64])
}

func TestResults(t *testing.T) {
	x := float32(1)
	if got := [3]float32{vatomic.Add(&x, 2), vatomic.Min(&x, -1), vatomic.Max(&x, 5)}; got != [3]float32{3, 3, -1} || x != 5 {
		t.Errorf("got %v, leaving %v", got, x)
	}
	vatomic.Min(&x, float32(math.NaN()))
	if old := vatomic.Max(&x, 7); !math.IsNaN(float64(old)) || !math.IsNaN(float64(x)) {
		t.Errorf("a NaN became %v and then %v", old, x)
	}
}
