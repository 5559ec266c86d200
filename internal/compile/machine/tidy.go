package machine

import "slices"

// removeDead drops the instructions whose results no effect needs.
func (f *Func) removeDead() {
	setters := make([][]*Inst, len(f.Homes))
	var work []*Inst
	for _, in := range f.Insts {
		if in.Form <= Move {
			setters[in.Operands[0].Reg] = append(setters[in.Operands[0].Reg], in)
		} else {
			work = append(work, in)
		}
	}
	needed := make([]bool, len(f.Homes))
	need := func(r Reg) {
		if !needed[r] {
			needed[r] = true
			work = append(work, setters[r]...)
		}
	}
	for len(work) > 0 {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		need(in.Start)
		for _, operand := range in.Operands {
			need(operand.Reg)
		}
	}
	f.Insts = slices.DeleteFunc(f.Insts, func(in *Inst) bool { return in.Form <= Move && !needed[in.Operands[0].Reg] })
}

// shortenJumps sends whatever leads to a Jump straight to where that goes.
func (f *Func) shortenJumps(marks map[Label]int) {
	const maxHops = 8 // a chain of jumps may be a circle
	for _, in := range f.Insts {
		for hops := 0; in.leaves() && hops < maxHops; hops++ {
			at := marks[in.Label]
			for at < len(f.Insts)-1 && f.Insts[at].Form == Mark {
				at++
			}
			if f.Insts[at].Form != Jump {
				break
			}
			in.Label = f.Insts[at].Label
		}
	}
}

// tidyJumps drops code that cannot be reached, jumps to the next instruction,
// and labels that nothing names.
func (f *Func) tidyJumps() {
	marks := f.marks()
	f.shortenJumps(marks)
	reached := make([]bool, len(f.Insts))
	for work := []int{0}; len(work) > 0; {
		at := work[len(work)-1]
		work = work[:len(work)-1]
		for ; at < len(f.Insts) && !reached[at]; at++ {
			reached[at] = true
			in := f.Insts[at]
			if in.leaves() {
				work = append(work, marks[in.Label])
			}
			if !in.fallsThrough() {
				break
			}
		}
	}
	var kept []*Inst // in reverse
	named, ahead := map[Label]bool{}, map[Label]bool{}
	for i, in := range slices.Backward(f.Insts) {
		switch {
		case !reached[i], in.Form == Jump && ahead[in.Label]:
			continue
		case in.Form == Mark:
			ahead[in.Label] = true
		default:
			clear(ahead)
			named[in.Label] = true
		}
		kept = append(kept, in)
	}
	slices.Reverse(kept)
	f.Insts = slices.DeleteFunc(kept, func(in *Inst) bool { return in.Form == Mark && !named[in.Label] })
}

// marks returns the position of each label.
func (f *Func) marks() map[Label]int {
	marks := map[Label]int{}
	for i, in := range f.Insts {
		if in.Form == Mark {
			marks[in.Label] = i
		}
	}
	return marks
}

func (in *Inst) leaves() bool       { return in.Form == Branch || in.Form == Jump }
func (in *Inst) fallsThrough() bool { return in.Form != Jump && in.Form != Exit }
