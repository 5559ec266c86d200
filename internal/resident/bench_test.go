package resident

import (
	"fmt"
	"testing"

	"github.com/volley-hpc/volley"
)

// BenchmarkEnqueue times a chain of dependent launches, the wait included.
func BenchmarkEnqueue(b *testing.B) {
	for _, n := range []int{8, 1 << 20} {
		q, x, y := volley.NewQueue(nil), volley.ArrayOf(numbers(n)), volley.NewArray[int32](n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				axpyKernel.Enqueue(q, volley.Over(n), 1, x, y)
			}
			check(q.Wait(b.Context()))
		})
		xs, ys := numbers(n), numbers(n)
		b.Run(fmt.Sprint(n, "/Run"), func(b *testing.B) {
			for ctx := b.Context(); b.Loop(); {
				check(axpyKernel.Run(ctx, volley.Over(n), 1, xs, ys))
			}
		})
	}
}

// BenchmarkTiling times chains of launches on queues that may run them together and that may not.
func BenchmarkTiling(b *testing.B) {
	for _, side := range []int{2048, 4096} {
		n := side * side
		x, y, z := volley.ArrayOf(numbers(n)), volley.ArrayOf(numbers(n)), volley.ArrayOf(numbers(n))
		for i, options := range [][]volley.QueueOption{nil, {volley.InOrder()}} {
			q, kind := volley.NewQueue(nil, options...), []string{"tiled", "apart"}[i]
			b.Run(fmt.Sprint("stencil/", side, "/", kind), func(b *testing.B) {
				for b.Loop() {
					for range 8 {
						smoothKernel.Enqueue(q, volley.Over(side, side), x, y)
						smoothKernel.Enqueue(q, volley.Over(side, side), y, x)
					}
					check(q.Wait(b.Context()))
				}
			})
			b.Run(fmt.Sprint("chain/", side, "/", kind), func(b *testing.B) {
				for b.Loop() {
					axpyKernel.Enqueue(q, volley.Over(n), 2, x, y)
					axpyKernel.Enqueue(q, volley.Over(n), 3, y, z)
					axpyKernel.Enqueue(q, volley.Over(n), 4, z, x)
					must(checksumKernel.Enqueue(q, volley.Over(n), x).Wait(b.Context()))
				}
			})
		}
	}
}
