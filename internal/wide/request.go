package wide

import "math"

// Alarm returns when the driver must next call Tick, or +Inf.
func (n *Node) Alarm() float64 {
	if n.rescuing || n.Complete() || n.parents[Second].node == None {
		return math.Inf(1)
	}
	grace := n.policy.Pause*float64(n.role.hops) + n.policy.Trips*2*n.role.reach[First]
	overdue := n.origin + n.policy.Slack*n.due()
	if !n.plan.Whole() {
		// The first tree is not at fault while the second is no further on, as when the root is slow.
		overdue = max(overdue, n.parents[Second].offered[n.missing])
	}
	return overdue + grace
}

// due returns how long after the start the plan has one more chunk at this node.
func (n *Node) due() float64 { return n.role.due + float64(n.count)*n.plan.period }

// Tick reports the time, and asks the parents for whatever should now be asked.
func (n *Node) Tick(now float64) {
	if n.Complete() || n.parents[First].node == None {
		return
	}
	// Once roused, the second parent serves until the node is back on plan.
	n.rescuing = n.rescuing && now >= n.origin+onPlan*n.due() || now >= n.Alarm()
	first, second := &n.parents[First], &n.parents[Second]
	if n.plan.Whole() {
		if n.rescuing && second.open == 0 {
			n.ask(second, 0)
		}
		return
	}
	if n.rescuing {
		n.rescue(first, second)
	}
	for chunk := n.missing; chunk < len(n.held) && first.open < first.window; chunk++ {
		if n.unclaimed(chunk) {
			n.ask(first, chunk)
		}
	}
	n.race(first, second)
	if n.rescuing {
		n.race(second, first)
	}
}

func (n *Node) unclaimed(chunk int) bool {
	second := &n.parents[Second]
	return !n.held[chunk] && !n.parents[First].asked[chunk] && (second.open == 0 || !second.asked[chunk])
}

// rescue asks the second parent for the lowest chunks that the first is not yet
// sending. Taking them in order keeps this node's own children supplied.
func (n *Node) rescue(first, second *source) {
	for chunk := n.missing; chunk < len(n.held) && second.open < second.window; chunk++ {
		if n.held[chunk] || !second.has(chunk) || second.asked[chunk] || first.asked[chunk] && first.has(chunk) {
			continue
		}
		if first.asked[chunk] {
			n.release(first, chunk, true)
		}
		n.ask(second, chunk)
	}
}

// race lets a parent with nothing to do compete for the chunks that the other still
// owes, beginning with those that the other would send last. It may run one
// more race at a time for each that it has won.
func (n *Node) race(idle, other *source) {
	limit := min(1+idle.wins, idle.window)
	for chunk := len(n.held) - 1; chunk >= n.missing && idle.open < limit && other.open > 0; chunk-- {
		if other.asked[chunk] && idle.has(chunk) && !idle.asked[chunk] {
			n.ask(idle, chunk)
		}
	}
}

func (n *Node) ask(parent *source, chunk int) {
	parent.asked[chunk] = true
	parent.open++
	n.act(Want, parent.node, chunk)
}

// release closes a request, and cancels it if the parent has not answered it.
func (n *Node) release(parent *source, chunk int, cancel bool) {
	parent.asked[chunk] = false
	parent.open--
	if cancel {
		n.act(Cancel, parent.node, chunk)
	}
}
