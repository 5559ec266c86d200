package machine

import (
	"cmp"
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
	lives := make([]lifetime, len(f.Homes))
	reads, writes := make([][]int32, len(f.Homes)), make([][]int32, len(f.Homes))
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
	liveOut := make([]int, len(blocks)) // the latest register found live at each block's end
	type request struct {
		block int
		to    int32
	}
	var work []request
	for r := 1; r < len(lives); r++ {
		for _, at := range reads[r] {
			work = append(work, request{blockOf[at/2], at + 1})
		}
		for len(work) > 0 {
			next := work[len(work)-1]
			work = work[:len(work)-1]
			b := blocks[next.block]
			if n, _ := slices.BinarySearch(writes[r], next.to); n > 0 && writes[r][n-1] >= b.from {
				lives[r] = append(lives[r], span{writes[r][n-1], next.to})
				continue
			}
			lives[r] = append(lives[r], span{b.from, next.to})
			for _, p := range b.predecessors {
				if liveOut[p] != r {
					liveOut[p] = r
					work = append(work, request{p, blocks[p].to})
				}
			}
		}
		lives[r] = merged(lives[r])
	}
	return lives
}
