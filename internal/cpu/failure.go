package cpu

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/volley-hpc/volley/driver"
)

const noFailure = math.MaxInt64

// grace is how long tiles before a failed one may go on, in case they hold an earlier fault.
const grace = 20 * time.Millisecond

// fail records that a tile has failed. Tile -1 stops them all.
func (j *job) fail(tile int) {
	for {
		failed := j.failed.Load()
		if failed == noFailure {
			j.failedAt.Store(int64(now()))
		}
		if failed <= int64(tile) || j.failed.CompareAndSwap(failed, int64(tile)) {
			return
		}
	}
}

// abandons reports whether a failure has made the tile pointless.
func (j *job) abandons(tile int) bool {
	failed := j.failed.Load()
	return failed != noFailure && (int64(tile) > failed || now()-time.Duration(j.failedAt.Load()) > grace)
}

// firstError returns the fault of the lowest item, or else any error.
func (j *job) firstError() error {
	if j.failed.Load() == noFailure {
		return nil
	}
	var other error
	var first *driver.Fault
	for _, s := range j.seats[:j.seated] {
		fault, ok := errors.AsType[*driver.Fault](s.err)
		switch {
		case ok && (first == nil || precedes(fault.Item, first.Item)):
			first = fault
		case !ok && s.err != nil:
			other = s.err
		}
	}
	if first != nil {
		return first
	}
	return other
}

func precedes(a, b [3]int) bool {
	return slices.Compare([]int{a[2], a[1], a[0]}, []int{b[2], b[1], b[0]}) < 0
}
