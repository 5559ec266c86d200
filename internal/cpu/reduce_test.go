package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

// mix is neither associative nor commutative, so a total is a hash of its tree.
func mix(a, b uint64) uint64 { return (a*0x9e3779b97f4a7c15 ^ a>>29 + b) * 0xbf58476d1ce4e5b9 }

func add(a, b uint64) uint64 { return a + b }

func inPairs(totals []uint64, combine func(a, b uint64) uint64) uint64 {
	for len(totals) > 1 {
		var next []uint64
		for pair := range slices.Chunk(totals, 2) {
			if len(pair) == 2 {
				pair = []uint64{combine(pair[0], pair[1])}
			}
			next = append(next, pair[0])
		}
		totals = next
	}
	return totals[0]
}

// A fakeReduction has a total for each block that depends on where it starts and ends.
type fakeReduction struct{ lanes int }

func (f fakeReduction) combine() func(a, b uint64) uint64 {
	if f.lanes == 0 {
		return add
	}
	return mix
}

func (f fakeReduction) row(first, end, block int) uint64 {
	if f.lanes == 0 {
		block = 1
	}
	var totals []uint64
	for start := first; start < end; start += block {
		totals = append(totals, mix(uint64(start), uint64(min(start+block, end))))
	}
	return inPairs(totals, f.combine())
}

func (f fakeReduction) launch(size [3]int, traits abi.Traits) *driver.Launch {
	l := fake(size, traits, func(task *abi.Task, _ unsafe.Pointer) abi.Status {
		totals := unsafe.Slice((*uint64)(task.Totals), task.Y1-task.Y0)
		for y := task.Y0; y < task.Y1; y++ {
			totals[y-task.Y0] = f.row(rank(task, task.X0, y), rank(task, task.X1, y), task.Block)
		}
		return abi.Done
	})
	l.Kernel.Entries[driver.AVX2].Fold = func(task *abi.Task, _ unsafe.Pointer) abi.Status {
		totals := unsafe.Slice((*uint64)(task.Totals), task.X1)
		totals[0] = inPairs(totals, f.combine())
		return abi.Done
	}
	l.Kernel.Reduction = &driver.Reduction{TotalSize: 8, ResultSize: 8, Lanes: f.lanes}
	return l
}

func TestTheTreeDependsOnlyOnTheRange(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 600 {
		f := fakeReduction{lanes: []int{0, 8, 32}[random.IntN(3)]}
		size, traits, threads := randomSize(random), randomTraits(random), 1+random.IntN(mostThreads)
		l := f.launch(size, traits)
		l.Origin = [3]int{random.IntN(999), -3, 5}
		want := make([]uint64, l.Rows())
		for row := range want {
			want[row] = f.row(row*size[0], (row+1)*size[0], abi.BlockSize(size[0], f.lanes))
		}
		reduction := l.Kernel.Reduction
		if reduction.AlongX = random.IntN(2) == 0; !reduction.AlongX {
			want = []uint64{inPairs(want, f.combine())}
		}
		if random.IntN(2) == 0 {
			reduction.Convert = func(result, total unsafe.Pointer, _ *driver.Launch) { *(*uint64)(result) = ^*(*uint64)(total) }
			for i := range want {
				want[i] = ^want[i]
			}
		}
		got := make([]uint64, len(want)+1)
		l.Results = unsafe.Pointer(&got[0])
		if err := on(threads).Run(t.Context(), l); err != nil || !slices.Equal(got, append(want, 0)) {
			t.Fatalf("size %v, %+v, %+v, %d threads: wrong totals, error %v", size, traits, *reduction, threads, err)
		}
	}
}

func TestScratchDoesNotGrowWithTheRows(t *testing.T) {
	for _, totalSize := range []uintptr{1, 8, 100, 1 << 16} {
		reduction := &driver.Reduction{TotalSize: totalSize}
		if totals := scratchSize(reduction, 1<<30) / int(totalSize); totals > 512 {
			t.Errorf("%d totals of %d bytes", totals, totalSize)
		}
	}
}
