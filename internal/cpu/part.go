package cpu

import (
	"cmp"
	"context"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

// RunPart runs a job as a [driver.Engine] would, but on the buffers that its
// argument block points to.
func (d Device) RunPart(ctx context.Context, j *driver.Job) error {
	l := &driver.Launch{Kernel: j.Kernel, Origin: j.Origin, Size: j.Size, Args: j.Args}
	l.Part = &driver.Part{Min: j.Part.Min, Size: [3]int{j.Part.Size(0), j.Part.Size(1), j.Part.Size(2)}, GrainWidth: j.Grain.Width}
	reduction := j.Kernel.Reduction
	if reduction == nil {
		return d.Run(ctx, l)
	}
	// The kernel is run as if its results were the totals of rows.
	l.Kernel = new(*j.Kernel)
	l.Kernel.Reduction = &driver.Reduction{TotalSize: reduction.TotalSize, ResultSize: reduction.TotalSize, Lanes: reduction.Lanes, AlongX: true}
	if j.Grain.Rows == 1 {
		l.Results = start(j.Totals)
		return d.Run(ctx, l)
	}

	const leastBatch = 1 << 16 // rows
	size, height := int(reduction.TotalSize), j.Part.Size(1)
	if j.Part.Size(2) == 1 && !j.Kernel.HasGroups() && j.Grain.Rows < height {
		height = min(height, max(j.Grain.Rows, leastBatch))
	}
	memory := spareScratch.Get().(*scratch)
	defer spareScratch.Put(memory)
	l.Results = start(memory.reserve(height * j.Part.Size(2) * size))
	var r runner
	r.start(ctx, l, j.Kernel.Entries[d.isaFor(j.Kernel)])
	for totals, batch := j.Totals, l.Part; batch.Min[1] < j.Part.Max[1]; batch.Min[1] += batch.Size[1] {
		batch.Size[1] = min(height, j.Part.Max[1]-batch.Min[1])
		if err := d.Run(ctx, l); err != nil {
			return err
		}
		for row := 0; row < rowCount(l); row, totals = row+j.Grain.Rows, totals[size:] {
			if !r.fold(r.total(l.Results, row), min(j.Grain.Rows, rowCount(l)-row)) {
				return r.err
			}
			r.move(start(totals), r.total(l.Results, row))
		}
	}
	return nil
}

// Finish stores the results of a launch from the totals of all its grains, which it
// overwrites. Of the buffers it reads only those that the kernel's combining function does.
func (d Device) Finish(ctx context.Context, l *driver.Launch, grain driver.Grain, totals []byte) error {
	var r runner
	r.start(ctx, l, l.Kernel.Entries[d.isaFor(l.Kernel)])
	if whole := (driver.Box{Max: l.Size}); grain.Across(whole) > 1 {
		r.finishAcross(start(totals), grain.Across(whole), grain.Width)
	} else {
		r.finish(start(totals), grain.Count(whole))
	}
	return r.err
}

// rowCount returns the number of rows that a launch runs.
func rowCount(l *driver.Launch) int {
	if l.Part != nil {
		return l.Part.Size[1] * l.Part.Size[2]
	}
	return l.Rows()
}

// partOrigin returns what a task calls the first item or work-group of a job's part.
func partOrigin(l *driver.Launch) (origin [3]int) {
	for axis, skipped := range l.Part.Min {
		if origin[axis] = l.Origin[axis] + skipped; l.Kernel.HasGroups() {
			origin[axis] = skipped / l.Kernel.Group[axis]
		}
	}
	return origin
}

// inColumns reports whether a launch is a part whose rows each hold several grains.
func inColumns(l *driver.Launch) bool {
	return l.Part != nil && l.Kernel.Reduction != nil && l.Part.GrainWidth < l.Part.Size[0]
}

// blockSize returns the size of a reduction's blocks, even if their order is free.
func blockSize(l *driver.Launch) int {
	const unorderedLanes = 32
	return abi.BlockSize(l.Size[0], cmp.Or(l.Kernel.Reduction.Lanes, unorderedLanes))
}
