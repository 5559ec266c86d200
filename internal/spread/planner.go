package spread

import (
	"slices"

	"github.com/volley-hpc/volley/internal/region"
)

// A Planner plans commands in the order in which they will run. It is for one goroutine at a time.
type Planner struct {
	weights []float64
	limits  []Limit
	used    []int64 // bytes, by rank
	arrays  map[*Array]bool
	serial  int
	layouts map[int64][]*layout // the latest, by size
	plans   map[string]*Plan
	key     []byte
	balance balance
}

// NewPlanner returns a planner for a single rank with no limit on its memory.
func NewPlanner() *Planner {
	p := &Planner{arrays: map[*Array]bool{}, layouts: map[int64][]*layout{}, plans: map[string]*Plan{}}
	p.Grow([]float64{1}, nil)
	return p
}

// Grow gives the planner more ranks, with a guess at the speed of each. Rank 0 keeps what it holds.
func (p *Planner) Grow(speeds []float64, limits []Limit) {
	p.weights, p.limits = slices.Clone(speeds), limits
	p.used = append(p.used, make([]int64, len(speeds)-len(p.used))...)
	clear(p.plans)
}

// An Array is bytes that are spread over the ranks.
type Array struct {
	ID   int
	Size int64
	// Borrowed marks a program's own memory. It is fresh only on rank 0 between
	// commands, and nothing is stored there that no item has written.
	Borrowed bool

	layout   *layout
	private  *Array             // in which each rank accumulates by itself
	claimed  map[int]region.Set // by rank
	admitted []admission
}

// A layout says which ranks hold each byte of an array. Bytes that none holds are zeros.
// Layouts never change, and equal ones are usually the same, so that a step of a
// loop finds the plan of the step before.
type layout struct {
	serial int
	table  region.Table
}

// NewArray returns an array of zeros, or a borrowed one.
func (p *Planner) NewArray(size int64, borrowed bool) *Array {
	var holders region.Holders
	if borrowed {
		holders = region.Holders{0}
	}
	p.serial++
	a := &Array{ID: p.serial, Size: size, Borrowed: borrowed, claimed: map[int]region.Set{}}
	a.layout, p.arrays[a] = p.intern(size, region.NewTable(size, holders)), true
	return a
}

// Free forgets an array, and returns the IDs under which ranks have memory for it.
func (p *Planner) Free(a *Array) (ids []int) {
	if a.private != nil {
		ids = p.Free(a.private)
	}
	for rank, set := range a.claimed {
		p.used[rank] -= set.Size()
	}
	delete(p.arrays, a)
	return append(ids, a.ID)
}

func (p *Planner) intern(size int64, table region.Table) *layout {
	const mostSizes, mostOfASize = 1024, 32
	known := p.layouts[size]
	if i := slices.IndexFunc(known, func(l *layout) bool { return l.table.Equal(&table) }); i >= 0 {
		return known[i]
	}
	if len(p.layouts) == mostSizes {
		clear(p.layouts)
	}
	p.serial++
	l := &layout{p.serial, table}
	p.layouts[size] = slices.Insert(known[:min(len(known), mostOfASize-1)], 0, l)
	return l
}

// A Command is a plan and the arrays in its slots.
type Command struct {
	*Plan
	Arrays []*Array
}

// Nothing returns a command in which every rank takes part, and has nothing to do.
func (p *Planner) Nothing() Command { return Command{Plan: p.newBuilder().plan} }

// Commit records that a command will run, unless it needs more memory than a rank
// has. The error is then a [*MemoryError].
func (p *Planner) Commit(c Command) error {
	if err := p.admit(c); err != nil {
		return err
	}
	for slot, a := range c.Arrays {
		a.layout = c.after[slot]
	}
	return nil
}

// A builder makes one plan.
type builder struct {
	*Planner
	plan   *Plan
	arrays []*Array
	tables []region.Table // as the command leaves them
}

func (p *Planner) newBuilder(arrays ...*Array) *builder {
	b := &builder{Planner: p, plan: &Plan{Rows: make([]Row, len(p.weights))}}
	for _, a := range arrays {
		b.add(a)
	}
	return b
}

// add returns an array's slot.
func (b *builder) add(a *Array) int {
	if slot := slices.Index(b.arrays, a); slot >= 0 {
		return slot
	}
	b.arrays, b.tables = append(b.arrays, a), append(b.tables, a.layout.table.Clone())
	return len(b.arrays) - 1
}

func (b *builder) finish() Command {
	for slot, a := range b.arrays {
		after := a.layout
		if !a.Borrowed {
			after = b.intern(a.Size, b.tables[slot])
		}
		b.plan.after = append(b.plan.after, after)
	}
	b.plan.Local = !slices.ContainsFunc(b.plan.Rows[1:], func(r Row) bool { return r.Claims != nil || r.Part.Items() > 0 })
	return Command{b.plan, b.arrays}
}

// claim notes that a rank uses a piece.
func (b *builder) claim(rank int, piece Piece) {
	if len(piece.Set) == 0 {
		return
	}
	row := &b.plan.Rows[rank]
	row.Claims = append(row.Claims, make([]region.Set, max(piece.Slot+1-len(row.Claims), 0))...)
	row.Claims[piece.Slot] = row.Claims[piece.Slot].Union(pages(piece.Set, b.arrays[piece.Slot].Size))
}

func before(r *Row) *[]Round { return &r.Before }
func after(r *Row) *[]Round  { return &r.After }

// move adds a move to a round of both its ranks.
func (b *builder) move(phase func(*Row) *[]Round, round int, m Move) {
	if len(m.Set) == 0 {
		return
	}
	b.claim(m.From, m.Piece)
	b.claim(m.To, m.Target())
	for _, rank := range slices.Compact([]int{m.From, m.To}) {
		rounds := phase(&b.plan.Rows[rank])
		*rounds = append(*rounds, make([]Round, max(round+1-len(*rounds), 0))...)
		(*rounds)[round] = append((*rounds)[round], m)
	}
}

func (b *builder) zero(rank int, piece Piece) {
	if len(piece.Set) > 0 {
		b.claim(rank, piece)
		b.plan.Rows[rank].Zeros = append(b.plan.Rows[rank].Zeros, piece)
	}
}
