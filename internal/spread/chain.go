package spread

import (
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// A chain is consecutive launches that a rank starts together. Its part is cut into tiles, and those that wait for no
// other rank go through every launch while they are in the cache. That core narrows with each launch, by as many tiles
// as one needs on each side. What is left runs afterwards, launch by launch, between the usual moves.

// A Link is one rank's view of a launch in a chain.
type Link struct {
	Survey *region.Survey
	Job    *Job
	Row    *Row
	Arrays []int64 // the ID in each slot
}

// Chains reports whether a launch may be in a chain: all that it does besides its items is to fetch what they read.
func (r *Row) Chains() bool {
	return r.Part.Items() > 0 && len(r.Before) <= 1 && len(r.Zeros)+len(r.Clears)+len(r.Watches)+len(r.After) == 0
}

// Bytes returns the memory that the row uses.
func (r *Row) Bytes() (total int64) {
	for _, claim := range r.Claims {
		total += claim.Size()
	}
	return total
}

// A Core is the tiles of a chain that run ahead.
type Core struct {
	// Links is how many launches have any. Launch n runs tile i at time i + n*Lag.
	Links, Lag int

	part              driver.Box
	axis, step, tiles int
	first, end        int // the tiles of the first launch
}

// Tiles returns the range of those of a launch. It narrows only where other tiles are left.
func (c *Core) Tiles(link int) (first, end int) {
	if first = c.first; first > 0 {
		first += link * c.Lag
	}
	if end = c.end; end < c.tiles {
		end -= link * c.Lag
	}
	return first, end
}

// Box returns the items of a range of tiles.
func (c *Core) Box(first, end int) driver.Box {
	box, start := c.part, c.part.Min[c.axis]
	box.Min[c.axis], box.Max[c.axis] = start+first*c.step, min(start+end*c.step, box.Max[c.axis])
	return box
}

// FindCore returns the core of some launches with one part, for a rank with so many bytes of cache. It has no links if there is none.
func FindCore(links []Link, rank int, cache int64) Core {
	const tileBytes, leastRow, mostLag = 256 << 10, 1024, 4
	row := links[0].Row
	c := Core{part: row.Part, axis: 2}
	for c.axis > 0 && c.part.Size(c.axis) == 1 {
		c.axis--
	}
	length := c.part.Size(c.axis)
	slab := max(row.Bytes()/int64(length), 1)
	if c.step = int(max(tileBytes/slab, 1)); c.axis == 0 {
		c.step = max(c.step&^(leastRow-1), leastRow)
	}
	c.tiles = (length-1)/c.step + 1

	uses := c.survey(links)
	for _, tiles := range uses {
		for !keepWithin(tiles, c.Lag) {
			if c.Lag++; c.Lag > mostLag {
				return Core{}
			}
		}
	}
	c.first, c.end = longestRun(c.blocked(links, rank, uses))
	if c.Links = len(links); c.Lag > 0 {
		// The tiles in hand fill half the cache at most, and the core keeps over half its width.
		c.Links = min(c.Links, int(cache/2/(slab*int64(c.step)))/c.Lag, (c.end-c.first)/(4*c.Lag)+1)
	}
	if c.Links < 2 || c.first == c.end {
		return Core{}
	}
	return c
}

// An extent holds what the launches of a chain may do to an array in one tile.
type extent struct{ touched, written region.Span }

func (e extent) join(other extent) extent {
	return extent{e.touched.Hull(other.touched), e.written.Hull(other.written)}
}

func (e extent) conflicts(other extent) bool {
	return e.written.Meets(other.touched) || e.touched.Meets(other.written)
}

// survey returns the extent of each tile, by array. The steps of a loop repeat each other, and are surveyed once.
func (c *Core) survey(links []Link) map[int64][]extent {
	uses := map[int64][]extent{}
	for n, l := range links {
		if slices.ContainsFunc(links[:n], func(earlier Link) bool { return earlier.Job == l.Job && slices.Equal(earlier.Arrays, l.Arrays) }) {
			continue
		}
		for buffer, b := range l.Job.Buffers {
			if b.Array < 0 {
				continue
			}
			id := l.Arrays[b.Array]
			if uses[id] == nil {
				uses[id] = make([]extent, c.tiles)
			}
			for i, e := range uses[id] {
				touched, written := l.Survey.ExtentOf(buffer, c.Box(i, i+1))
				uses[id][i] = e.join(extent{touched.Shift(b.Offset), written.Shift(b.Offset)})
			}
		}
	}
	return uses
}

// blocked finds the tiles that touch what the rank receives, or write what it sends.
func (c *Core) blocked(links []Link, rank int, uses map[int64][]extent) []bool {
	blocked := make([]bool, c.tiles)
	block := func(id int64, set region.Set, written bool) {
		for i, e := range uses[id] {
			if written {
				e.written = e.touched
			}
			blocked[i] = blocked[i] || set.Meets(region.SetOf(e.written))
		}
	}
	for _, l := range links {
		for _, move := range slices.Concat(l.Row.Before...) {
			if move.From == rank {
				block(l.Arrays[move.Slot], move.Set, false)
			}
			if move.To == rank {
				block(l.Arrays[move.Into], move.Target().Set, true)
			}
		}
	}
	return blocked
}

func longestRun(blocked []bool) (first, end int) {
	start := 0
	for i, isBlocked := range blocked {
		if isBlocked {
			start = i + 1
		} else if i+1-start > end-first {
			first, end = start, i+1
		}
	}
	return first, end
}

// keepWithin reports whether no tile conflicts with one that is more than lag places away.
func keepWithin(tiles []extent, lag int) bool {
	var before extent
	for i := lag + 1; i < len(tiles); i++ {
		if before = before.join(tiles[i-lag-1]); before.conflicts(tiles[i]) {
			return false
		}
	}
	return true
}
