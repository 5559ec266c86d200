package cpu

import (
	"context"
	"math"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/escape"
)

// A launch of a few long items may have fewer gangs than there are threads, or fewer blocks of a reduction's tree.
// Its tiles are then narrower than those, and a reduction keeps each item's total and follows the tree afterwards.

// A cut is the unit of a launch's tiles along X, and whether it keeps each item's total.
type cut struct {
	unit     int
	itemwise bool
}

func mayCut(entry *driver.Entry) bool { return entry.Narrow > 0 || entry.Lone > 0 || entry.Itemwise }

// noteLongGang has the next launch timed afresh, if this one looked too short to cut and has lasted until a pause.
func (r *runner) noteLongGang() {
	if r.seat == nil && mayCut(r.entry) && !r.launch.Serial && isOneGang(r.launch, r.entry) && estimate(r.launch, r.entry) < workPerThread {
		r.entry.Measured.Store(0)
	}
}

// chooseCut returns that of a launch of about so much work. Items that have never been timed may be long.
func chooseCut(l *driver.Launch, entry *driver.Entry, work nanos, threads int) cut {
	const (
		longShare = 4 * workPerThread
		leastGain = 4 // of a whole gang, for each item
	)
	c := cut{unit: gangWidth(l, entry, threads)}
	if !mayCut(entry) {
		return c
	}
	if work *= nanos(Magnification); entry.Measured.Load() == 0 {
		work = nanos(math.Inf(1))
	}
	width, height, depth := grid(l)
	if rows := height * depth; work >= longShare*nanos(threads) && rows <= threads {
		switch share := ceilDiv(width, threads/rows); {
		case share <= entry.Lone && (width < entry.GangX || share <= entry.GangX/leastGain):
			c.unit = 1
		case share < entry.GangX && entry.Narrow > 0:
			c.unit = entry.Narrow
		}
	}
	if l.Kernel.Reduction == nil {
		return c
	}
	c.itemwise = entry.Itemwise && l.Part == nil && (c.unit == 1 || gainsOverBlocks(l, work, threads))
	if c.unit == 1 && !c.itemwise {
		c.unit = entry.GangX
	}
	return c
}

// gainsOverBlocks reports whether sharing a reduction evenly, and then combining each item's total on one thread, beats sharing its blocks.
func gainsOverBlocks(l *driver.Launch, work nanos, threads int) bool {
	const (
		combining     nanos = 15 // for each item
		worthwhile          = 0.6
		mostKeptBytes       = 16 << 20
	)
	reduction, items := l.Kernel.Reduction, nanos(l.Size[0])*nanos(l.Rows())
	if reduction.Lanes == 0 || items*nanos(reduction.TotalSize) > mostKeptBytes {
		return false
	}
	longestShare := min(nanos(blockSize(l)*ceilDiv(l.Rows()*ceilDiv(l.Size[0], blockSize(l)), threads))/items, 1)
	return 1/nanos(threads)+items*combining/work < worthwhile*longestShare
}

// foldItems stores the results of l from the totals of its items.
func (j *job) foldItems(ctx context.Context, l *driver.Launch) error {
	var local runner
	r := escape.Hide(&local)
	r.start(ctx, l, j.entry)
	width, block, lanes := l.Size[0], blockSize(l), l.Kernel.Reduction.Lanes
	across, pair := ceilDiv(width, block), start(j.seats[0].scratch.reserve(2*int(l.Kernel.Reduction.TotalSize)))
	for i := range l.Rows() * across {
		row, x := i/across, i%across*block
		totals := r.total(j.totals, row*width+x)
		if !r.foldBlock(totals, min(block, width-x), lanes, pair) {
			return r.err
		}
		r.move(r.total(j.totals, i), totals)
	}
	r.finishAcross(j.totals, across, block)
	return r.err
}

// foldBlock combines a block's totals into the first, as the lanes of package abi's tree would. The pair is room for two.
func (r *runner) foldBlock(totals unsafe.Pointer, count, lanes int, pair unsafe.Pointer) bool {
	if lanes == 0 {
		return r.fold(totals, count)
	}
	ok := true
	join := func(to, from int) {
		r.move(pair, r.total(totals, to))
		r.move(r.total(pair, 1), r.total(totals, from))
		ok = r.fold(pair, 2)
		r.move(r.total(totals, to), pair)
	}
	for i := lanes; i < count && ok; i++ {
		join(i%lanes, i)
	}
	for half := lanes / 2; half > 0; half /= 2 {
		for i := half; i < min(2*half, count) && ok; i++ {
			join(i-half, i)
		}
	}
	return ok
}
