package crew

import (
	"cmp"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// A rotation starts each sweep over more data than the cache holds where the last one ended. It first steps back
// through what is still in the cache, newest first, so it finds however much others have left there. Then it goes
// on from that place, and wraps around.
//
// It is for a rank with one thread and a core to itself. Several threads keep to their
// own shares, and ranks that take turns leave each other nothing in the cache.
type rotation struct {
	cache int64   // the rank's bytes of it, or 0 for no rotation
	ended float64 // how far through its box the last sweep did, or 0 for the end
}

// order appends a box of a command, in pieces, in the order in which to run them. Items with loops keep their
// order, or one that never ends might hide the fault of an earlier one.
func (r *rotation) order(boxes []driver.Box, c *command, box driver.Box, loopless bool) []driver.Box {
	const stepsBack = 8
	if r.cache == 0 || box.Items() <= c.Row.Part.Items()/2 || c.Row.Bytes() <= r.cache {
		return append(boxes, box)
	}
	if !loopless {
		r.ended = 0
		return append(boxes, box)
	}
	cut := func(box driver.Box, low, high float64) (driver.Box, driver.Box) {
		halves := region.Cut(c.kernel, c.Job.Size, box, c.Job.Grain, []float64{low, high})
		return halves[0], halves[1]
	}
	add := func(piece driver.Box) {
		if piece.Items() > 0 {
			boxes = append(boxes, piece)
		}
	}
	at, step := cmp.Or(r.ended, 1), float64(r.cache)/float64(c.Row.Bytes())/stepsBack
	front, back := cut(box, at, 1-at)
	for i := 0; i < stepsBack && at > 0; i++ {
		var piece driver.Box
		at = max(at-step, 0)
		front, piece = cut(front, at, step)
		add(piece)
	}
	add(back)
	add(front)
	r.ended = at
	return boxes
}
