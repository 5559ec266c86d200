package spread

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// page is the unit in which a rank takes memory for an array.
const page = 2 << 20

func pages(set region.Set, size int64) region.Set {
	return lattice{0, page}.cover(set).Intersect(region.SetOf(region.Span{End: size}))
}

// A Limit is memory that some ranks share.
type Limit struct {
	Ranks []int
	Bytes int64
	Name  string // such as "rank 3" or "host n7"
}

// A MemoryError refuses a command that would exceed a limit.
type MemoryError struct {
	Limit Limit
	Need  int64
	// Rank is the one that the command asks most of, and Slot what it asks most for.
	Rank, Slot int
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%v: %s would need %s, and has %s for arrays", driver.ErrOutOfMemory, e.Limit.Name, Mebibytes(e.Need), Mebibytes(e.Limit.Bytes))
}

func (e *MemoryError) Unwrap() error { return driver.ErrOutOfMemory }

// Mebibytes spells a size, rounded up.
func Mebibytes(bytes int64) string { return fmt.Sprint((bytes+1<<20-1)>>20, " MiB") }

// An admission records that an array has all the memory that a slot of a plan claims.
type admission struct {
	plan *Plan
	slot int
}

// admit counts a command's claims against the limits.
func (p *Planner) admit(c Command) error {
	const mostAdmissions = 16
	type growth struct {
		rank, slot int
		set        region.Set
	}
	var growths []growth
	for slot, a := range c.Arrays {
		if slices.Contains(a.admitted, admission{c.Plan, slot}) {
			continue
		}
		for rank := range c.Rows {
			if set := c.Rows[rank].Claim(slot).Subtract(a.claimed[rank]); len(set) > 0 && (rank > 0 || !a.Borrowed) {
				growths = append(growths, growth{rank, slot, set})
			}
		}
	}
	if len(growths) > 0 {
		used := slices.Clone(p.used)
		for _, g := range growths {
			used[g.rank] += g.set.Size()
		}
		if err := p.exceeded(used); err != nil {
			var most int64
			for _, g := range growths {
				if g.set.Size() > most && slices.Contains(err.Limit.Ranks, g.rank) {
					most, err.Rank, err.Slot = g.set.Size(), g.rank, g.slot
				}
			}
			return err
		}
		p.used = used
	}
	for _, g := range growths {
		a := c.Arrays[g.slot]
		a.claimed[g.rank] = a.claimed[g.rank].Union(g.set)
	}
	for slot, a := range c.Arrays {
		if this := (admission{c.Plan, slot}); c.Job != nil && !slices.Contains(a.admitted, this) {
			a.admitted = slices.Insert(a.admitted[:min(len(a.admitted), mostAdmissions-1)], 0, this)
		}
	}
	return nil
}

func (p *Planner) exceeded(used []int64) *MemoryError {
	for _, limit := range p.limits {
		var need int64
		for _, rank := range limit.Ranks {
			need += used[rank]
		}
		if need > limit.Bytes {
			return &MemoryError{Limit: limit, Need: need}
		}
	}
	return nil
}

// Trim plans to give up all copies but one of each byte, and the memory beneath what is
// stale. Each rank keeps only what its row claims. The command needs no Commit.
func (p *Planner) Trim() Command {
	b := p.newBuilder()
	for a := range p.arrays {
		b.arrays, b.tables = append(b.arrays, a), append(b.tables, a.layout.table.Clone())
	}
	clear(p.used)
	for slot, a := range b.arrays {
		clear(a.claimed)
		if a.admitted = nil; a.Borrowed {
			continue
		}
		held := b.tables[slot].Select(region.SetOf(region.Span{End: a.Size}), func(h region.Holders) bool { return !blank(h) })
		for rank, home := range b.homes(slot, held, anyByte) {
			b.claim(rank, Piece{slot, home})
			b.tables[slot].Wrote(home, rank)
			a.claimed[rank] = pages(home, a.Size)
			p.used[rank] += a.claimed[rank].Size()
		}
		a.layout = p.intern(a.Size, b.tables[slot])
	}
	return Command{b.plan, b.arrays}
}
