package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Limits on the stores of one family that wait, which hold registers. Short ones may go by their bytes.
// More may wait for the gaps between them to be filled, as in a transpose.
const maxWaiting, maxWaitingBytes, maxWaitingForGaps = 8, 16, 64

// delayStores has each store wait for the last one that is a fixed distance from it, such as
// to another field of its struct. They then stand together, for the vectoriser to merge. Meanwhile
// loads take a waiting value, a second store replaces the first, and the arms of an If pass on theirs.
func (r *round) delayStores() {
	d := delayer{separation: r.newSeparation(), ends: map[*ir.Node]int{}, last: map[family]int{}, lastStore: map[spot]int{}}
	d.survey(r.Func.Body)
	r.Func.Body = d.region(r.Func.Body)
	d.guessApart()
}

// A waiter is a store that has yet to be made. No two touch the same bytes.
type waiter struct {
	spot
	index, value *ir.Node
	pos          ir.Pos
}

type delayer struct {
	separation
	ends      map[*ir.Node]int // the place in the function of each node's end
	last      map[family]int   // the place of the last access that is worth waiting for
	lastStore map[spot]int
	count     int
}

func (d *delayer) survey(body []*ir.Node) {
	for _, n := range body {
		d.survey(n.Body)
		d.survey(n.Else)
		d.count++
		d.ends[n] = d.count
		if n.Op == ir.Store || n.Op == ir.Load {
			s := d.spotOf(n)
			if n.Op == ir.Store {
				d.lastStore[s] = d.count
			}
			if d.lastStore[s] > 0 {
				d.last[s.family] = d.count
			}
		}
	}
}

// region returns a body after which no store is waiting.
func (d *delayer) region(body []*ir.Node) []*ir.Node {
	return d.Builder.Body(func() {
		var waiting []waiter
		for _, n := range body {
			waiting = d.flush(d.step(n, waiting), func(w waiter) bool { return d.last[w.family] <= d.ends[n] })
		}
	})
}

// flush makes the stores that match, a family at a time, and returns the rest.
func (d *delayer) flush(waiting []waiter, match func(waiter) bool) (rest []waiter) {
	var due []waiter
	for _, w := range waiting {
		if match(w) {
			due = append(due, w)
		} else {
			rest = append(rest, w)
		}
	}
	for len(due) > 0 {
		kin := kinOf(due[0].family, due)
		due = slices.DeleteFunc(due, func(w waiter) bool { return w.family == kin[0].family })
		for _, w := range kin {
			d.Pos = w.pos
			d.Store(int(w.buffer), w.index, w.value)
		}
	}
	return rest
}

// kinOf returns a family's waiters, lowest first.
func kinOf(f family, waiting []waiter) []waiter {
	kin := slices.DeleteFunc(slices.Clone(waiting), func(w waiter) bool { return w.family != f })
	slices.SortFunc(kin, func(a, b waiter) int { return cmp.Compare(a.offset, b.offset) })
	return kin
}

// expectsFilling reports whether a store after n will follow one of some kin, in a gap before the next or, if that counts, after the last.
func (d *delayer) expectsFilling(kin []waiter, n *ir.Node, afterLast bool) bool {
	for i, w := range kin {
		w.offset += int64(w.typ.Size())
		isGap := afterLast
		if i+1 < len(kin) {
			isGap = w.offset < kin[i+1].offset
		}
		if isGap && d.lastStore[w.spot] > d.ends[n] {
			return true
		}
	}
	return false
}

func always(waiter) bool { return true }

// step appends what becomes of n, and returns the stores that wait after it.
func (d *delayer) step(n *ir.Node, waiting []waiter) []waiter {
	d.substitute(n)
	switch {
	case n.Op == ir.Load, n.Op == ir.Store:
		return d.access(n, waiting)
	case joins(n):
		return d.join(n, waiting)
	case n.Op.IsPure(), n.Op == ir.Check:
	case n.Op == ir.Loop && !ir.Escapes([]*ir.Node{n}) && !ir.Contains(n.Body, changesMemory):
		waiting = d.flush(waiting, func(w waiter) bool { return !d.apartFromAll(w.spot, n.Body, func(*ir.Node) bool { return false }) })
		ir.Walk(n.Body, d.substitute)
	case !n.Op.IsConstruct() || ir.Escapes([]*ir.Node{n}) || ir.Contains([]*ir.Node{n}, touchesMemory):
		waiting = d.flush(waiting, always)
		n.Body, n.Else = d.region(n.Body), d.region(n.Else)
	}
	d.Append(n)
	return waiting
}

func changesMemory(n *ir.Node) bool { return n.Op.ChangesMemory() }

func touchesMemory(n *ir.Node) bool { return n.Op == ir.Load || n.Op.ChangesMemory() }

func (d *delayer) access(n *ir.Node, waiting []waiter) []waiter {
	s := d.spotOf(n)
	if at := slices.IndexFunc(waiting, func(w waiter) bool { return w.spot == s }); at >= 0 {
		d.changed = true
		if n.Op == ir.Load {
			d.same[n] = waiting[at].value
			return waiting
		}
		waiting = slices.Concat(waiting[:at], waiting[at+1:])
	}
	waiting = d.flush(waiting, func(w waiter) bool { return !d.apart(w.spot, s) })
	if n.Op == ir.Load {
		d.changed = d.changed || len(waiting) > 0
		d.Append(n)
		return waiting
	}
	waiting = append(waiting, waiter{s, n.Args[0], n.Args[1], n.Pos})
	kin := kinOf(s.family, waiting)
	d.changed = d.changed || len(kin) > 1
	if usual := max(maxWaiting, maxWaitingBytes/s.typ.Size()); len(kin) < usual || len(kin) < maxWaitingForGaps && d.expectsFilling(kin, n, len(kin) > usual) {
		return waiting
	}
	return d.flush(waiting, func(w waiter) bool { return w.family == s.family })
}

// joins reports whether n is an If that stores, and whose arms both run straight to its end.
func joins(n *ir.Node) bool {
	straight := func(arm []*ir.Node) bool {
		return ir.Last(arm).Op == ir.Break && ir.Last(arm).Target == n && !ir.Escapes(arm[:len(arm)-1])
	}
	return n.Op == ir.If && straight(n.Body) && straight(n.Else) && ir.Contains([]*ir.Node{n}, func(n *ir.Node) bool { return n.Op == ir.Store })
}

// join lets a store wait past an If if it is waiting at the end of both arms.
func (d *delayer) join(n *ir.Node, before []waiter) (after []waiter) {
	var arms [2][]*ir.Node
	var waiting [2][]waiter
	exits := [2]*ir.Node{ir.Last(n.Body), ir.Last(n.Else)}
	inside := ir.RegionOf(n)
	for i, arm := range [2][]*ir.Node{n.Body, n.Else} {
		waiting[i] = slices.Clone(before)
		arms[i] = d.Builder.Body(func() {
			for _, node := range arm[:len(arm)-1] {
				waiting[i] = d.step(node, waiting[i])
			}
		})
	}
	ir.Walk(slices.Concat(arms[0], arms[1]), func(n *ir.Node) { inside[n] = true }) // an inner join adds nodes
	for _, w := range waiting[0] {
		at := slices.IndexFunc(waiting[1], func(other waiter) bool { return other.spot == w.spot })
		if at < 0 || !movable(w.index, inside, map[*ir.Node]bool{}) {
			continue
		}
		if other := waiting[1][at].value; other != w.value {
			exits[0].Args, exits[1].Args = append(exits[0].Args, w.value), append(exits[1].Args, other)
			w.value, d.changed = d.AddResult(n, w.typ), true
		}
		w.index = d.again(w.index, func(n *ir.Node) bool { return !inside[n] }, map[*ir.Node]*ir.Node{})
		after = append(after, w)
	}
	for i := range arms {
		arms[i] = slices.Concat(arms[i], d.Builder.Body(func() {
			d.flush(waiting[i], func(w waiter) bool {
				return !slices.ContainsFunc(after, func(kept waiter) bool { return kept.spot == w.spot })
			})
		}), exits[i:i+1])
	}
	n.Body, n.Else = arms[0], arms[1]
	d.Append(n)
	return after
}

// movable reports whether n can be computed without any but the pure nodes among those inside.
func movable(n *ir.Node, inside, known map[*ir.Node]bool) bool {
	if !inside[n] {
		return !inside[n.Target]
	}
	if !known[n] {
		known[n] = n.Op.IsPure() && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !movable(arg, inside, known) })
	}
	return known[n]
}
