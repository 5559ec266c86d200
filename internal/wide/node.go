package wide

import (
	"math"
	"slices"
)

// A Verb is what an Action does.
type Verb uint8

const (
	// These are signals, which the driver carries to the peer's Hear.
	Have   Verb = iota // to a child: I hold this chunk
	Want               // to a parent: send this chunk when you hold it
	Cancel             // to a parent: I no longer want it
	Done               // to a parent: I hold everything

	// These are for the driver itself.
	Send     // queue this chunk on the link to a child; it ends in the child's Arrive
	Withdraw // drop that transfer, if it still can be
)

// An Action is one thing that a Node asks of its driver.
type Action struct {
	Verb  Verb
	Peer  int
	Chunk int
}

// A Policy sets how soon a node turns to its second parent, and how far ahead it asks.
type Policy struct {
	// A chunk is overdue at Slack times its planned time, plus a grace: Pause for each
	// hop from the root, and Trips round trips to it. The grace grows down the tree
	// so that an ancestor can recover before its descendants all crowd the second tree.
	Slack, Pause, Trips float64

	// A node keeps Headroom times a link's bandwidth-delay product on request,
	// and never less than MinWindow bytes.
	Headroom  float64
	MinWindow int
}

// onPlan is the lateness that still counts as keeping to the plan.
const onPlan = 1.1

var (
	// Prompt suits links that share nothing, where a needless request is cheap.
	Prompt = Policy{Slack: onPlan, Headroom: 1}

	// Patient suits real sites. Both trees leave a site by one uplink, so the second
	// gains nothing until the first runs at under half its planned speed; and TCP's
	// slow start or a busy machine must not pass for a slow link.
	Patient = Policy{Slack: 2, Pause: 0.025, Trips: 2, Headroom: 3, MinWindow: 512 << 10}
)

// window returns how many chunks may be on request over an edge.
func (p Policy) window(plan *Plan, e Edge) int {
	inFlight := p.Headroom * 2 * e.Latency / e.Busy(plan.Chunk)
	if !(inFlight < MaxChunks) {
		return plan.Chunks()
	}
	return min(plan.Chunks(), max(2+int(inFlight), p.MinWindow/plan.Chunk))
}

// A Node makes the decisions of one site during one broadcast.
//
// The first parent is taken to have been asked for a window of chunks before the
// start, so on plan the message is simply pushed down the first tree. The second
// parent stays dormant until the node falls behind. The first copy of a chunk wins,
// and the other is cancelled. A whole message is served to one child at a time.
//
// A Node has no clock and does no I/O. Its driver reports events, and after each
// carries out Actions. Every node of a broadcast must have the same plan and policy.
type Node struct {
	plan   *Plan
	role   *role
	policy Policy

	held    []bool
	count   int // of chunks held
	missing int // the lowest chunk that is not

	origin   float64 // when the broadcast started; +Inf until known
	rescuing bool    // the second parent is in use
	parents  [2]source
	children []sink
	serving  int // the child that the whole message is on its way to, or None
	actions  []Action
}

// A source is a parent, as its child sees it.
type source struct {
	node         int
	offered      []float64 // when it said that it has each chunk; +Inf until then
	asked        []bool
	open, window int
	wins         int // chunks that it delivered while the other parent owed them too
}

func (s *source) has(chunk int) bool { return !math.IsInf(s.offered[chunk], 1) }

// A sink is a child, as its parent sees it.
type sink struct {
	node   int
	chunks []service
	done   bool
}

type service uint8

const (
	unwanted service = iota
	wanted
	queued
)

// NewNode returns the node that plays one part of a plan.
func NewNode(plan *Plan, self int, policy Policy) *Node {
	chunks := plan.Chunks()
	n := &Node{
		plan: plan, role: &plan.roles[self], policy: policy,
		held: make([]bool, chunks), origin: math.Inf(1), serving: None,
	}
	for tree, e := range n.role.inbound {
		n.parents[tree].node = e.From
		if e.From != None {
			n.parents[tree] = source{
				node:    e.From,
				offered: slices.Repeat([]float64{math.Inf(1)}, chunks),
				asked:   make([]bool, chunks),
				window:  policy.window(plan, e),
			}
		}
	}
	first := &n.parents[First]
	for ; first.open < first.window; first.open++ {
		first.asked[first.open] = true
	}
	for i, e := range n.role.children {
		child := sink{node: e.To, chunks: make([]service, chunks)}
		if i < n.role.firsts {
			for chunk := range policy.window(plan, e) {
				child.chunks[chunk] = wanted
			}
		}
		n.children = append(n.children, child)
	}
	return n
}

// Start says when the root began, by this node's clock. Until then no chunk is overdue.
func (n *Node) Start(origin float64) { n.origin = origin }

// Holds reports whether the node has a chunk.
func (n *Node) Holds(chunk int) bool { return n.held[chunk] }

// Ready returns how many leading bytes of the message the node holds.
func (n *Node) Ready() int { return min(n.missing*n.plan.Chunk, n.plan.Bytes) }

// Complete reports whether the node holds the whole message.
func (n *Node) Complete() bool { return n.count == len(n.held) }

// Retired reports whether the node is complete and no child will ask for more.
func (n *Node) Retired() bool {
	return n.Complete() && !slices.ContainsFunc(n.children, func(c sink) bool { return !c.done })
}

// Actions returns what the driver must now do. The slice is valid until the next event.
func (n *Node) Actions() []Action {
	actions := n.actions
	n.actions = n.actions[:0]
	return actions
}

func (n *Node) act(verb Verb, peer, chunk int) {
	n.actions = append(n.actions, Action{verb, peer, chunk})
}

// Arrive reports a chunk from a parent, or from None at the root.
func (n *Node) Arrive(now float64, from, chunk int) {
	if n.held[chunk] {
		return
	}
	n.held[chunk] = true
	n.count++
	for n.missing < len(n.held) && n.held[n.missing] {
		n.missing++
	}
	for i := range n.children {
		if child := &n.children[i]; !child.done && !n.plan.Whole() {
			n.act(Have, child.node, chunk)
		}
	}
	n.serve(chunk)
	for tree := range n.parents {
		switch parent := &n.parents[tree]; {
		case parent.node == None:
		case n.Complete():
			n.act(Done, parent.node, 0)
		case parent.asked[chunk]:
			lost := parent.node != from
			n.release(parent, chunk, lost)
			if lost {
				n.parents[Second-tree].wins++
			}
		}
	}
	n.Tick(now)
}

// Hear reports a signal. One from a node that has no business sending it is ignored.
func (n *Node) Hear(now float64, from int, verb Verb, chunk int) {
	if verb == Have {
		for tree := range n.parents {
			if parent := &n.parents[tree]; parent.node == from {
				parent.offered[chunk] = now
			}
		}
		n.Tick(now)
		return
	}
	i := slices.IndexFunc(n.children, func(c sink) bool { return c.node == from && !c.done })
	if i < 0 {
		return
	}
	switch child := &n.children[i]; verb {
	case Want:
		child.chunks[chunk] = max(child.chunks[chunk], wanted)
	case Cancel:
		n.withdraw(child, chunk)
	case Done:
		child.done = true
		for chunk := range child.chunks {
			n.withdraw(child, chunk)
		}
	}
	n.serve(chunk)
}

// Sent reports that a transfer to a child has left this node.
func (n *Node) Sent(to int) {
	if n.serving == to {
		n.serving = None
		n.serve(0)
	}
}

func (n *Node) withdraw(child *sink, chunk int) {
	if child.chunks[chunk] == queued {
		n.act(Withdraw, child.node, chunk)
	}
	child.chunks[chunk] = unwanted
	if n.serving == child.node {
		n.serving = None
	}
}

// serve sends a chunk to the children that wait for it.
func (n *Node) serve(chunk int) {
	for i := 0; i < len(n.children) && n.held[chunk] && n.serving == None; i++ {
		if child := &n.children[i]; child.chunks[chunk] == wanted {
			child.chunks[chunk] = queued
			n.act(Send, child.node, chunk)
			if n.plan.Whole() {
				n.serving = child.node
			}
		}
	}
}
