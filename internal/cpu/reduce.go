package cpu

import (
	"context"
	"math"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/escape"
)

// scratch is reusable memory that is aligned for any number and holds no pointers.
type scratch struct{ words []uint64 }

const cacheLine = 128 // two, since CPUs fetch them in pairs

// reserve returns size bytes, with any contents, that share no cache line with other data.
func (s *scratch) reserve(size int) []byte {
	if words := (size+2*cacheLine)/8 + 1; words > len(s.words) {
		s.words = make([]uint64, words)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&s.words[cacheLine/8])), size)
}

var spareScratch = sync.Pool{New: func() any { return new(scratch) }}

func start(memory []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(memory)) }

// batchRows is the most rows whose totals are kept at once, a power of two.
func batchRows(reduction *driver.Reduction) int {
	const most, least, bytes = 256, 8, 16 << 10
	if reduction.TotalSize <= bytes/most {
		return most
	}
	return abi.FloorPowerOfTwo(max(bytes/int(reduction.TotalSize), least))
}

// scratchSize is the memory that reducing a tile of so many rows needs: a batch,
// and a total for each level of the tree above it.
func scratchSize(reduction *driver.Reduction, rows int) int {
	if batch := batchRows(reduction); rows > batch {
		rows = batch + bits.Len(uint(rows))
	}
	return rows * int(reduction.TotalSize)
}

// total returns the address of total number i.
func (r *runner) total(totals unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(totals, uintptr(i)*r.launch.Kernel.Reduction.TotalSize)
}

func (r *runner) move(to, from unsafe.Pointer) {
	size := r.launch.Kernel.Reduction.TotalSize
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}

// reduceAlone reduces the whole range and stores the results.
func (r *runner) reduceAlone(whole tile) {
	reduction := r.launch.Kernel.Reduction
	if reduction.Convert == nil && (reduction.AlongX || whole.row1 == 1) {
		r.runRows(whole, r.launch.Results)
		return
	}
	var local [64]uint64
	totals := unsafe.Pointer(escape.Hide(&local))
	if size := scratchSize(reduction, whole.row1); size > int(unsafe.Sizeof(local)) {
		s := spareScratch.Get().(*scratch)
		defer spareScratch.Put(s)
		totals = start(s.reserve(size))
	}
	if reduction.AlongX {
		r.storeRows(whole, totals)
	} else if r.foldRows(whole, totals) {
		r.store(0, totals, 1)
	}
}

// foldRows leaves the total of a tile first in totals. Unless it ends with the
// range, the tile's rows must be an aligned power of two.
func (r *runner) foldRows(t tile, totals unsafe.Pointer) bool {
	rows := t.row1 - t.row0
	if rows <= batchRows(r.launch.Kernel.Reduction) {
		return r.runRows(t, totals) && r.fold(totals, rows)
	}
	middle := t.row0 + abi.FloorPowerOfTwo(rows-1)
	return r.foldRows(tile{t.x0, t.x1, t.row0, middle}, totals) &&
		r.foldRows(tile{t.x0, t.x1, middle, t.row1}, r.total(totals, 1)) &&
		r.fold(totals, 2)
}

// storeRows stores the result of each of a tile's rows, which must be whole.
func (r *runner) storeRows(t tile, totals unsafe.Pointer) bool {
	reduction := r.launch.Kernel.Reduction
	if reduction.Convert == nil {
		return r.runRows(t, r.total(r.launch.Results, t.row0))
	}
	for row, batch := t.row0, batchRows(reduction); row < t.row1; row += batch {
		rows := min(batch, t.row1-row)
		if !r.runRows(tile{t.x0, t.x1, row, row + rows}, totals) {
			return false
		}
		r.store(row, totals, rows)
	}
	return true
}

// fold combines count totals into the first.
func (r *runner) fold(totals unsafe.Pointer, count int) bool {
	if count == 1 {
		return true
	}
	// A fault here belongs to no item; it is charged to the range's first.
	task := &r.task
	task.FaultX, task.FaultY, task.Z = task.Origin[0], task.Origin[1], task.Origin[2]
	task.FaultZ = task.Z
	task.X0, task.X1, task.Totals = 0, count, totals
	return r.call(r.entry.Fold)
}

// store turns count totals into the results from number first on.
func (r *runner) store(first int, totals unsafe.Pointer, count int) {
	reduction := r.launch.Kernel.Reduction
	for i := range count {
		result := unsafe.Add(r.launch.Results, uintptr(first+i)*reduction.ResultSize)
		if reduction.Convert == nil {
			r.move(result, r.total(totals, i))
		} else {
			reduction.Convert(result, r.total(totals, i), r.launch)
		}
	}
}

// reserveTotals makes room for what a job's tiles leave to be folded: a total for
// each tile, or if tiles divide the rows, for each row of each tile, or for each item.
func (j *job) reserveTotals() {
	count := j.tiling.down
	if j.itemwise {
		count = j.launch.Rows() * j.launch.Size[0]
	} else if j.tiling.across > 1 {
		count = rowCount(&j.launch) * j.tiling.across
	}
	j.totals = start(j.scratch.reserve(count * int(j.launch.Kernel.Reduction.TotalSize)))
}

// reduceTile runs tile number i of a job.
func (s *seat) reduceTile(i int, t tile, column int) bool {
	j, r := s.job, &s.runner
	reduction, across := j.launch.Kernel.Reduction, j.tiling.across
	rows := t.row1 - t.row0
	if j.itemwise {
		return r.runRows(t, start(s.scratch.reserve(rows*int(reduction.TotalSize))))
	}
	if across > 1 {
		totals := start(s.scratch.reserve(rows * int(reduction.TotalSize)))
		if !r.runRows(t, totals) {
			return false
		}
		for row := range rows {
			s.deliver((t.row0+row)*across+column, r.total(totals, row))
		}
		return true
	}
	totals := start(s.scratch.reserve(scratchSize(reduction, rows)))
	if reduction.AlongX {
		return r.storeRows(t, totals)
	}
	if !r.foldRows(t, totals) {
		return false
	}
	s.deliver(i, totals)
	return true
}

// A heldTotal reaches the caller with the news that its worker has left. Among the
// job's totals it would cost two more trips between the cores.
type heldTotal struct {
	end   int32 // its number plus one, or 0 if there is none
	bytes [40]byte
}

// deliver makes a total the job's number i, once the seat has been collected from.
func (s *seat) deliver(i int, total unsafe.Pointer) {
	r, to := &s.runner, s.runner.total(s.job.totals, i)
	if s.index > 0 && s.held.end == 0 && i < math.MaxInt32 && r.launch.Kernel.Reduction.TotalSize <= uintptr(len(s.held.bytes)) {
		s.held.end, to = int32(i+1), unsafe.Pointer(&s.held.bytes)
	}
	r.move(to, total)
}

// collect takes the total that a worker has left in the seat, if any.
func (s *seat) collect() {
	if r := &s.job.seats[0].runner; s.held.end > 0 {
		r.move(r.total(s.job.totals, int(s.held.end-1)), unsafe.Pointer(&s.held.bytes))
		s.held.end = 0
	}
}

// foldTiles stores the results of l from what the tiles of its job left.
func (j *job) foldTiles(ctx context.Context, l *driver.Launch) error {
	var local runner
	r := escape.Hide(&local)
	r.start(ctx, l, j.entry)
	switch across := j.tiling.across; {
	case across > 1:
		r.finishAcross(j.totals, across, j.tiling.tileWidth)
	case !l.Kernel.Reduction.AlongX:
		r.finish(j.totals, j.tiling.down)
	}
	return r.err
}

// finishAcross stores the results from so many totals for each row, each of so many
// items. A row of a job's part has a result for each grain.
func (r *runner) finishAcross(totals unsafe.Pointer, across, width int) {
	run := across
	if inColumns(r.launch) {
		run = r.launch.Part.GrainWidth / width
	}
	count := 0
	for row := range rowCount(r.launch) {
		for first := 0; first < across; first += run {
			parts := r.total(totals, row*across+first)
			if !r.fold(parts, min(run, across-first)) {
				return
			}
			r.move(r.total(totals, count), parts)
			count++
		}
	}
	r.finish(totals, count)
}

// finish stores the results from the totals of rows, or of aligned runs of them.
func (r *runner) finish(totals unsafe.Pointer, count int) {
	if r.launch.Kernel.Reduction.AlongX {
		r.store(0, totals, count)
	} else if r.fold(totals, count) {
		r.store(0, totals, 1)
	}
}
