package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
)

type (
	copyRun[T element]   = func(ctx context.Context, r volley.Range, dst, src []T) error
	indexedRun[I, T any] = func(ctx context.Context, r volley.Range, index []I, dst, src []T) error
)

// movers are the launchers for one element type.
type movers[T element] struct {
	forward, backward, stride, keepPositive copyRun[T]
	gather, scatter                         indexedRun[int, T]
	gatherUnsigned                          indexedRun[uint32, T]
	move                                    func(context.Context, volley.Range, shape, []int32, []T, []T) error
}

// memoryTests hides the element type of movers.
type memoryTests interface {
	againstFences(target)
	besideReadOnlyPages(target)
	farApart(target)
}

var everyWidth = []memoryTests{
	movers[uint8]{
		forwardUint8Kernel.Run, backwardUint8Kernel.Run, strideUint8Kernel.Run, keepPositiveUint8Kernel.Run,
		gatherUint8Kernel.Run, scatterUint8Kernel.Run, gatherUnsignedUint8Kernel.Run, moveUint8Kernel.Run,
	},
	movers[int16]{
		forwardInt16Kernel.Run, backwardInt16Kernel.Run, strideInt16Kernel.Run, keepPositiveInt16Kernel.Run,
		gatherInt16Kernel.Run, scatterInt16Kernel.Run, gatherUnsignedInt16Kernel.Run, moveInt16Kernel.Run,
	},
	movers[float32]{
		forwardFloat32Kernel.Run, backwardFloat32Kernel.Run, strideFloat32Kernel.Run, keepPositiveFloat32Kernel.Run,
		gatherFloat32Kernel.Run, scatterFloat32Kernel.Run, gatherUnsignedFloat32Kernel.Run, moveFloat32Kernel.Run,
	},
	movers[int64]{
		forwardInt64Kernel.Run, backwardInt64Kernel.Run, strideInt64Kernel.Run, keepPositiveInt64Kernel.Run,
		gatherInt64Kernel.Run, scatterInt64Kernel.Run, gatherUnsignedInt64Kernel.Run, moveInt64Kernel.Run,
	},
}

func atEveryWidth(test func(memoryTests, target)) func(target) {
	return func(t target) {
		for _, width := range everyWidth {
			test(width, t)
		}
	}
}

const sentinel = 99

// A copyCase is a launch that moves elements, with the shortest slices that it can take.
type copyCase[T element] struct {
	name           string
	dstLen, srcLen int
	run            copyRun[T]
	plain          func(it volley.Item, dst, src []T)
}

func (m movers[T]) cases(n int) []copyCase[T] {
	span := func(step int) int { return max(step*(n-1)+1, 0) }
	order := seeded().Perm(n)
	indexed := func(run indexedRun[int, T]) copyRun[T] {
		return func(ctx context.Context, r volley.Range, dst, src []T) error { return run(ctx, r, order, dst, src) }
	}
	cases := []copyCase[T]{
		{"forward", n, n, m.forward, forward[T]},
		{"backward", n, n, m.backward, backward[T]},
		{"stride", span(3), span(2), m.stride, stride[T]},
		{"keepPositive", n, n, m.keepPositive, keepPositive[T]},
		{"gather", n, n, indexed(m.gather), func(it volley.Item, dst, src []T) { gather(it, order, dst, src) }},
		{"scatter", n, n, indexed(m.scatter), func(it volley.Item, dst, src []T) { scatter(it, order, dst, src) }},
	}
	for how := range shapes {
		length, index := n, tabulate(n, func(i int) int32 { return int32(order[i]) })
		switch how {
		case everySecond:
			length = span(2)
		case everyThird:
			length = span(3)
		case masked: // the items beyond the slices, and some others, are off
			length = n * 2 / 3
			index = tabulate(n, func(i int) int32 { return int32(min(length-1-i, order[i]%4-1)) })
		}
		cases = append(cases, copyCase[T]{
			fmt.Sprint("move in shape ", how), length, length,
			func(ctx context.Context, r volley.Range, dst, src []T) error {
				return m.move(ctx, r, how, index, dst, src)
			},
			func(it volley.Item, dst, src []T) { move(it, how, index, dst, src) },
		})
	}
	return cases
}

func TestSlicesAgainstUnreadablePages(t *testing.T) {
	onEveryDevice(t, atEveryWidth(memoryTests.againstFences))
}

func (m movers[T]) againstFences(t target) {
	const margin = 64 // sentinels on the side that has no fence
	dstRegion, srcRegion := newRegion(t, 8*(3*pastFourGangs+margin)), newRegion(t, 8*3*pastFourGangs)
	for n := 0; n < pastFourGangs; n += scaled(1, 1+n/8) {
		for _, c := range m.cases(n) {
			for _, atEnd := range []bool{false, true} {
				src, padded := fenced.Slice[T](srcRegion, c.srcLen, atEnd), fenced.Slice[T](dstRegion, c.dstLen+margin, atEnd)
				for i := range src {
					src[i] = T(i * 7 % 5 * (i%23 + 1))
				}
				want, start := slices.Repeat([]T{sentinel}, len(padded)), 0
				if copy(padded, want); atEnd {
					start = margin
				}
				loop(n, func(it volley.Item) { c.plain(it, want[start:][:c.dstLen], src) })
				t.must(c.run(t.Context(), t.over(n), padded[start:][:c.dstLen], src))
				checkSame(t, padded, want, "%s, %d items, at the end: %t", c.name, n, atEnd)
			}
		}
	}
}

func TestStructsAgainstUnreadablePages(t *testing.T) {
	onEveryDevice(t, func(t target) {
		region := newRegion(t, pastFourGangs*int(unsafe.Sizeof(particle{})))
		for n := range pastFourGangs {
			src, got, want := fenced.Slice[particle](region, n, n%2 == 0 || n > 64), make([]float32, n), make([]float32, n)
			for i := range src {
				src[i] = particle{float32(i) / 4, uint8(i), int16(-i * 100)}
			}
			loop(n, func(it volley.Item) { charges(it, want, src) })
			t.must(chargesKernel.Run(t.Context(), t.over(n), got, src))
			checkSame(t, got, want, "%d particles", n)
		}
	})
}

func TestElementThatNoItemWritesIsNotStoredTo(t *testing.T) {
	onEveryDevice(t, atEveryWidth(memoryTests.besideReadOnlyPages))
}

// besideReadOnlyPages lets dst reach into read-only pages on both sides, at every
// phase of a gang. Storing an element's old value back would crash.
func (m movers[T]) besideReadOnlyPages(t target) {
	page := os.Getpagesize()
	region, perPage := newRegion(t, 3*page), page/int(unsafe.Sizeof(T(0)))
	t.must(errors.Join(region.Freeze(0, page), region.Freeze(2*page, 3*page)))
	all := fenced.Slice[T](region, 3*perPage, false)
	for reach := 1; reach <= 66; reach += scaled(1, 13) {
		dst := all[perPage-reach : 2*perPage+reach]
		src := slices.Concat(make([]T, reach), slices.Repeat([]T{T(reach)}, perPage), make([]T, reach))
		t.must(m.keepPositive(t.Context(), t.over(len(dst)), dst, src))
		checkSame(t, dst, src, "masked, %d elements outside", reach)

		// The last item's stride ends in the read-only page.
		items := reach + 64
		dst = all[2*perPage-3*items+2:]
		t.must(m.stride(t.Context(), t.over(items), dst, slices.Repeat([]T{sentinel}, 2*items)))
		checkSame(t, all[2*perPage-1:], []T{sentinel, 0}, "strided, %d items", items)
	}
}

func TestAccessBeyondFourGigabytes(t *testing.T) {
	if testing.Short() {
		t.Skip("maps gigabytes")
	}
	onVectorDevices(t, atEveryWidth(memoryTests.farApart))
}

func (m movers[T]) farApart(t target) {
	size := int(unsafe.Sizeof(T(0)))
	length := huge(t, 1<<32)/size + 4096
	far := fenced.Slice[T](newRegion(t, length*size), length, false)
	var index []int
	for i := range 67 {
		index = append(index, i, huge(t, 1<<31)/size-33+i, huge(t, 1<<32)/size-33+i, length-1-i)
	}
	n := len(index)
	values, got := tabulate(n, func(i int) T { return T(i%100 + 1) }), make([]T, n)
	t.must(m.scatter(t.Context(), t.over(n), index, far, values))
	checkSame(t, tabulate(n, func(i int) T { return far[index[i]] }), values, "scatter")
	t.must(m.gather(t.Context(), t.over(n), index, got, far))
	checkSame(t, got, values, "gather")

	narrow := tabulate(n, func(i int) uint32 { return uint32(index[i]) })
	t.must(m.gatherUnsigned(t.Context(), t.over(n), narrow, got, far))
	checkSame(t, got, tabulate(n, func(i int) T { return far[narrow[i]] }), "gather by uint32")

	start := huge(t, 1<<32)/size - 100
	want := tabulate(200, func(i int) T { return far[start+i] + 1 })
	t.must(m.forward(t.Context(), t.over(200).From(start), far, far))
	checkSame(t, far[start:], want, "contiguous")
}

func TestScatterToOneElementKeepsOneValue(t *testing.T) {
	onCompiledDevices(t, func(t target) {
		const n = 10_000
		values := tabulate(n, func(i int) int64 { return int64(i) * 0x1_0001_0001 })
		dst := []int64{sentinel, -1, sentinel}
		t.must(scatterInt64Kernel.Run(t.Context(), t.over(n), slices.Repeat([]int{1}, n), dst, values))
		if dst[0] != sentinel || dst[2] != sentinel || !slices.Contains(values, dst[1]) {
			t.Errorf("got %v, want one item's value between the sentinels", dst)
		}
	})
}
