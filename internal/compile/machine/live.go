package machine

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// A span is the positions from..to-1. Instruction i reads at 2i and writes at 2i+1.
type span struct{ from, to int32 }

// A lifetime is sorted spans that do not overlap.
type lifetime []span

func (l lifetime) overlaps(other lifetime) bool {
	if len(l) > len(other) {
		l, other = other, l
	}
	for _, s := range l {
		other = other[sort.Search(len(other), func(i int) bool { return other[i].to > s.from }):]
		if len(other) > 0 && other[0].from < s.to {
			return true
		}
	}
	return false
}

func (l lifetime) length() (total int32) {
	for _, s := range l {
		total += s.to - s.from
	}
	return total
}

// merged sorts spans and joins those that touch.
func merged(spans []span) lifetime {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	out := spans[:0]
	for _, s := range spans {
		if last := len(out) - 1; last >= 0 && s.from <= out[last].to {
			out[last].to = max(out[last].to, s.to)
		} else {
			out = append(out, s)
		}
	}
	return out
}

// A block is instructions that run one after another.
type block struct {
	span
	predecessors []int
}

// blocks returns the flow graph, and the block of each instruction.
func (f *Func) blocks() (blocks []block, blockOf []int) {
	blockOf = make([]int, len(f.Insts))
	for i, in := range f.Insts {
		if i == 0 || in.Form == Mark || f.Insts[i-1].leaves() || f.Insts[i-1].Form == Exit {
			blocks = append(blocks, block{span: span{from: int32(2 * i)}})
			if i > 0 && f.Insts[i-1].fallsThrough() {
				blocks[len(blocks)-1].predecessors = []int{len(blocks) - 2}
			}
		}
		blockOf[i] = len(blocks) - 1
		blocks[blockOf[i]].to = int32(2*i + 2)
	}
	marks := f.marks()
	for i, in := range f.Insts {
		if in.leaves() {
			target := &blocks[blockOf[marks[in.Label]]]
			target.predecessors = append(target.predecessors, blockOf[i])
		}
	}
	return blocks, blockOf
}

// lifetimes finds where each register is needed, by walking back from each read
// to the writes that reach it.
func (f *Func) lifetimes() []lifetime {
	blocks, blockOf := f.blocks()
	mentions := make([]int, len(f.Homes))
	for _, in := range f.Insts {
		for _, o := range in.Operands {
			mentions[o.Reg]++
		}
	}
	lives, reads, writes := withRoom[lifetime](mentions), withRoom[[]int32](mentions), withRoom[[]int32](mentions)
	for i, in := range f.Insts {
		at := int32(2 * i)
		if in.Start != 0 {
			reads[in.Start] = append(reads[in.Start], at)
		}
		for _, o := range in.Operands {
			if o.Role != Def && o.Role != EarlyDef {
				reads[o.Reg] = append(reads[o.Reg], at)
			}
			if o.Role != Use {
				writes[o.Reg] = append(writes[o.Reg], at+1)
				lives[o.Reg] = append(lives[o.Reg], span{at + 1, at + 2})
			}
			if o.Role == EarlyDef {
				lives[o.Reg] = append(lives[o.Reg], span{at, at + 1})
			}
		}
	}
	tracer := tracer{blocks: blocks, liveOut: make([]Reg, len(blocks)), through: make([]uint64, len(blocks)/64+1)}
	for r := Reg(1); int(r) < len(lives); r++ {
		for _, at := range reads[r] {
			lives[r] = tracer.trace(r, lives[r], writes[r], blockOf[at/2], at+1)
		}
		lives[r] = merged(tracer.finish(lives[r]))
	}
	return lives
}

// withRoom returns empty slices of the given capacities, from one allocation.
func withRoom[S ~[]E, E span | int32](capacities []int) []S {
	total := 0
	for _, capacity := range capacities {
		total += capacity
	}
	all, memory := make([]S, len(capacities)), make(S, total)
	for i, capacity := range capacities {
		all[i], memory = memory[:0:capacity], memory[capacity:]
	}
	return all
}

// A tracer follows one register at a time back through the flow graph.
type tracer struct {
	blocks  []block
	liveOut []Reg    // the latest register found live at each block's end
	through []uint64 // a bit for each block in which it is live throughout
	dirty   bool
	work    []int
}

// trace adds the spans from the writes that reach a position, to there.
func (t *tracer) trace(r Reg, spans []span, writes []int32, at int, to int32) []span {
	for {
		b := t.blocks[at]
		if n, _ := slices.BinarySearch(writes, to); n > 0 && writes[n-1] >= b.from {
			spans = append(spans, span{writes[n-1], to})
		} else {
			if to == b.to {
				t.through[at/64], t.dirty = t.through[at/64]|1<<(at%64), true
			} else {
				spans = append(spans, span{b.from, to})
			}
			for _, p := range b.predecessors {
				if t.liveOut[p] != r {
					t.liveOut[p], t.work = r, append(t.work, p)
				}
			}
		}
		if len(t.work) == 0 {
			return spans
		}
		at, t.work = t.work[len(t.work)-1], t.work[:len(t.work)-1]
		to = t.blocks[at].to
	}
}

// finish adds the whole blocks, in runs.
func (t *tracer) finish(spans []span) []span {
	for i := 0; t.dirty && i < len(t.through); i++ {
		for word := t.through[i]; word != 0; {
			first := bits.TrailingZeros64(word)
			end := first + bits.TrailingZeros64(^(word >> first))
			spans = append(spans, span{t.blocks[64*i+first].from, t.blocks[64*i+end-1].to})
			word &^= 1<<end - 1
		}
		t.through[i] = 0
	}
	t.dirty = false
	return spans
}
