package cpu

import (
	"context"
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

// chooseCut returns that of a launch of about so much work. Items that have never been timed may be long.
func chooseCut(l *driver.Launch, entry *driver.Entry, work nanos, threads int) cut {
	const (
		longItem      nanos = 100 // beside combining its total
		longShare           = 4 * workPerThread
		blocksForEach       = 2 // thread
		leastGain           = 4 // of a whole gang, for each item
		mostKeptBytes       = 16 << 20
	)
	c := cut{unit: entry.GangX}
	if entry.Narrow == 0 && entry.Lone == 0 && !entry.Itemwise {
		return c
	}
	width, height, depth := grid(l)
	rows := height * depth
	items := nanos(width) * nanos(rows)
	work *= nanos(Magnification)
	long := entry.Measured.Load() == 0 || work >= longShare*nanos(threads) && work >= longItem*items
	if long && rows < threads {
		switch share := ceilDiv(width, threads/rows); {
		case share <= entry.Lone && (width < entry.GangX || share <= entry.GangX/leastGain):
			c.unit = 1
		case share < entry.GangX && entry.Narrow > 0:
			c.unit = entry.Narrow
		}
	}
	if reduction := l.Kernel.Reduction; entry.Itemwise && l.Part == nil && items*nanos(reduction.TotalSize) <= mostKeptBytes {
		fewBlocks := reduction.Lanes > 0 && threads > 1 && rows*ceilDiv(width, blockSize(l)) < blocksForEach*threads
		c.itemwise = items <= nanos(entry.Lone) || long && (c.unit == 1 || fewBlocks)
	}
	if c.unit == 1 && l.Kernel.Reduction != nil && !c.itemwise {
		c.unit = entry.GangX
	}
	return c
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
