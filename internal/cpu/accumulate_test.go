package cpu

import (
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/abi"
)

type counterMerger struct{}

func (counterMerger) Clear(private []byte) { clear(private) }

func (counterMerger) Merge(dst, private []byte) {
	totals := unsafe.Slice((*uint32)(start(dst)), len(dst)/4)
	for i, n := range unsafe.Slice((*uint32)(start(private)), len(totals)) {
		totals[i] += n
	}
}

// histogram returns a launch that counts items into bins by their rank.
func histogram(counts []uint32, items int, traits abi.Traits, merger driver.Merger) *driver.Launch {
	l := fake([3]int{items / 2, 2, 1}, traits, eachItem(func(task *abi.Task, args *block, x, y int) abi.Status {
		if bin := &args.counts[rank(task, x, y)%len(args.counts)]; task.Atomic {
			atomic.AddUint32(bin, 1)
		} else {
			*bin++
		}
		if x%64 == 0 && Pause(task) {
			return abi.Stopped
		}
		return abi.Done
	}))
	l.Args = unsafe.Pointer(&block{counts})
	l.Kernel.Accumulations = 1
	l.Kernel.Buffers = []driver.Buffer{{Name: "counts", ElemSize: 4, Use: driver.Written | driver.Accumulated, Merger: merger}}
	l.Kernel.Footprint = &footprint.Footprint{
		Exprs: []footprint.Expr{{Op: footprint.Unknown}}, ElemSizes: []int{4},
		Accesses: []footprint.Access{{Kind: footprint.Accumulate, Stride: 4, Size: 4}},
	}
	return l
}

func TestAccumulationsAreExact(t *testing.T) {
	const items, bins = 200_000, 10
	cheap := abi.Traits{GangX: 8, GangY: 1, Cost: 1000}
	surprising := abi.Traits{GangX: 8, GangY: 1, Cost: 1e6, Loops: true}
	for _, test := range []struct {
		name     string
		traits   abi.Traits
		measured int64
		merger   driver.Merger
		want     accumulationPlan
	}{
		{"copies", cheap, 0, counterMerger{}, accumulationPlan{threads: 4, copied: []int{0}}},
		{"one thread", cheap, 0, nil, accumulationPlan{threads: 1}},
		{"atomic", costly, 0, nil, accumulationPlan{threads: 4, atomic: true}},
		{"copies, late", surprising, 1, counterMerger{}, accumulationPlan{threads: 4, copied: []int{0}}},
		{"atomic, late", surprising, 1, nil, accumulationPlan{threads: 4, atomic: true}},
	} {
		t.Run(test.name, func(t *testing.T) {
			counts := slices.Repeat([]uint32{7}, bins)
			l := histogram(counts, items, test.traits, test.merger)
			entry := l.Kernel.Entries[driver.AVX2]
			var plan accumulationPlan
			plan.choose(l, entry, 1e6, 4)
			if plan.threads != test.want.threads || plan.atomic != test.want.atomic || !slices.Equal(plan.copied, test.want.copied) {
				t.Errorf("plan %+v, want %+v", plan, test.want)
			}
			for range 3 {
				entry.Measured.Store(test.measured)
				if err := on(4).Run(t.Context(), l); err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(counts, slices.Repeat([]uint32{7 + 3*items/bins}, bins)) {
				t.Errorf("counts %v", counts)
			}
		})
	}
}

func TestLargeBuffersAreNotCopied(t *testing.T) {
	l := histogram(make([]uint32, mostCopiedBytes/4+1), 1000, costly, counterMerger{})
	var plan accumulationPlan
	if plan.choose(l, l.Kernel.Entries[driver.AVX2], 1e12, 4); len(plan.copied) > 0 || !plan.atomic {
		t.Errorf("plan %+v", plan)
	}
}
