package footprint

// meet reports whether boxes a and b may share a byte, when b's buffer starts
// shift bytes after a's. With otherItems, a byte that only one item touches
// through both does not count.
//
// That is a linear equation in bounded integers, with a term for each axis. It
// is hard in general, but strides mostly nest as digits do, so a search from the
// largest stride down has one or two candidates at each step.
func meet(a, b *Box, shift int64, otherItems bool) bool {
	if max(a.Start, b.Start+shift) >= min(a.End, b.End+shift) {
		return false
	}
	var q equation
	distance := b.Offset + shift - a.Offset
	q.target = interval{distance - a.Size + 1, distance + b.Size - 1}
	q.steps = maxSteps
	// If several items touch the same bytes, one of them is another item.
	for axis := range a.Items {
		otherItems = otherItems && !a.Items[axis].repeats() && !b.Items[axis].repeats()
	}
	for axis := range a.Items {
		x, y := &a.Items[axis], &b.Items[axis]
		var sign int8
		if otherItems {
			sign = 1
			q.apart[axis] = x.First - y.First
		}
		if x.Stride == y.Stride {
			q.add(term{stride: x.Stride, axis: uint8(axis), sign: sign}, 1-y.Count, x.Count-1)
		} else {
			q.add(term{stride: x.Stride, axis: uint8(axis), sign: sign}, 0, x.Count-1)
			q.add(term{stride: y.Stride, axis: uint8(axis), sign: sign}, 1-y.Count, 0)
		}
	}
	for _, x := range a.Inner[:a.Depth] {
		q.add(term{stride: x.Stride}, 0, x.Count-1)
	}
	for _, y := range b.Inner[:b.Depth] {
		q.add(term{stride: y.Stride}, 1-y.Count, 0)
	}
	q.settled = -1
	if otherItems {
		q.settled = 0
	}
	var reach int64
	for i := q.count - 1; i >= 0; i-- {
		t := &q.terms[i]
		t.below, reach = reach, reach+t.stride*t.last
		if t.sign != 0 {
			q.settled = max(q.settled, i+1)
		}
	}
	return q.solvable(0, q.target)
}

func (x *Axis) repeats() bool { return x.Stride == 0 && x.Count > 1 }

// maxSteps bounds a search. One that runs out answers that the boxes may meet.
const maxSteps = 256

// An equation asks for a sum of terms that lies in target.
type equation struct {
	terms  [2 * (maxVariables - 1)]term // by falling stride
	count  int
	target interval
	// apart is the first item minus the second. It is known once the first
	// settled terms are chosen, and must not be zero. Settled is -1 if any items will do.
	apart   [4]int64
	settled int
	steps   int
}

// A term is stride times a number from 0 to last. Each step adds sign to apart[axis].
type term struct {
	stride, last int64
	below        int64 // the greatest sum of the later terms
	axis         uint8
	sign         int8
}

// add adds a term whose number runs from lo to hi and whose stride has any sign.
func (q *equation) add(t term, lo, hi int64) {
	if t.stride == 0 {
		return
	}
	if t.stride < 0 {
		t.stride, t.sign, lo, hi = -t.stride, -t.sign, -hi, -lo
	}
	q.target = interval{q.target.lo - t.stride*lo, q.target.hi - t.stride*lo}
	q.apart[t.axis] += int64(t.sign) * lo
	t.last = hi - lo
	at := 0
	for ; at < q.count && q.terms[at].stride >= t.stride; at++ {
		if u := &q.terms[at]; u.stride == t.stride && u.sign == 0 && t.sign == 0 {
			u.last += t.last
			return
		}
	}
	for i := q.count; i > at; i-- {
		q.terms[i] = q.terms[i-1]
	}
	q.terms[at] = t
	q.count++
}

// solvable reports whether the terms from i on may sum to a number in target.
func (q *equation) solvable(i int, target interval) bool {
	if i == q.settled && q.apart == [4]int64{} {
		return false
	}
	if i == q.count {
		return target.lo <= 0 && 0 <= target.hi
	}
	t := &q.terms[i]
	first := max(0, -floorDiv(t.below-target.lo, t.stride))
	last := min(t.last, floorDiv(target.hi, t.stride))
	if last-first > 1 && q.fallsInGap(i, target) {
		return false
	}
	start := q.apart[t.axis]
	for n := first; n <= last; n++ {
		q.steps--
		q.apart[t.axis] = start + int64(t.sign)*n
		if q.steps < 0 || q.solvable(i+1, interval{target.lo - t.stride*n, target.hi - t.stride*n}) {
			return true
		}
	}
	q.apart[t.axis] = start
	return false
}

// fallsInGap reports whether some leading terms from i on have a common divisor
// whose multiples all miss the target, whatever the remaining terms add.
func (q *equation) fallsInGap(i int, target interval) bool {
	var divisor int64
	for _, t := range q.terms[i:q.count] {
		for rest := t.stride; rest != 0; {
			divisor, rest = rest, divisor%rest
		}
		if floorDiv(target.hi, divisor)*divisor < target.lo-t.below {
			return true
		}
	}
	return false
}
