package vectorize

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

const (
	minLanes = 8
	// wideLanes fit a gang however small the registers, as the widest reduction tree does.
	wideLanes = 32
	// Limits on a wide body: in IR nodes times narrow gangs, and in private memory.
	maxGangNodes = 6000
	maxGangBytes = 32 << 10
	// Small scalar bodies are repeated, to thin out the loop's own instructions.
	scalarCopies, maxCopiedNodes  = 4, 24
	tinyCopies, maxTinyNodes      = 16, 6
	itemsAbreast, maxAbreastNodes = 4, 100

	// A border of so few items runs one by one, if the kernel has so few nodes.
	maxEdgeItems, maxEdgeNodes = 4, 300

	worthwhileGain = 0.97 // what a larger gang must achieve
	// borderBias favours a scalar general body, since a border seldom fills a gang.
	borderBias         = 2
	picosecondsPerUnit = 75
)

// widest returns the most lanes that a gang can fill.
func widest(k *ir.Kernel, target machine.Target) int {
	lanes := max(target.VectorBytes(), wideLanes)
	if k.OfGroups {
		return min(lanes, max(1<<bits.Len(uint(k.Group[0]-1)), minLanes))
	}
	return lanes
}

// narrowGang is the gang of the tail and general bodies.
func narrowGang(k *ir.Kernel, wide Gang, target machine.Target) Gang {
	lanes := target.VectorBytes() / 4
	if tree := TreeLanes(k.Reduction); tree > 0 {
		lanes = min(lanes, tree)
	}
	return Gang{Lanes: min(lanes, wide.Lanes, widest(k, target)), Rows: 1}
}

// wideBody transposes rows into the panel if it can.
func wideBody(k *ir.Kernel, plan Plan, size Gang, target machine.Target) *body {
	if f := plan.Wide.Stepwise; f != nil && size.Lanes > 1 && size.Rows > 1 {
		if b := fullBody(k, f, size, target); b.transposes() {
			return b
		}
	}
	return inPlaceBody(k, plan, size, target)
}

// inPlaceBody is a wide body that needs no panel.
func inPlaceBody(k *ir.Kernel, plan Plan, size Gang, target machine.Target) *body {
	b := fullBody(k, plan.wide(size), size, target)
	if b.transposes() {
		b.column = nil
	}
	return b
}

func fullBody(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *body {
	f = byFlatRows(k, f, size)
	b := &body{layout: layOut(k, f, size, target), copies: 1, share: 1, isWide: true}
	if size == oneItem && !k.OfGroups && ir.Count(f.Body) <= maxCopiedNodes && !ir.Contains(f.Body, isLoop) {
		if b.copies = scalarCopies; ir.Count(f.Body) <= maxTinyNodes {
			b.copies = tinyCopies
		}
	}
	_, twice := repeatable(k)
	b.slotted, b.column, b.overlaps = b.slots(), b.findColumn(), size.Lanes > minLanes && twice
	return b
}

// lengthwiseBody runs one item of k at a time, in the lanes of the kernel along.
func lengthwiseBody(k, along *ir.Kernel, target machine.Target) *body {
	outer := *k
	outer.Buffers = along.Buffers
	lanes := Gang{Lanes: 1 << bits.Len(uint(along.Lanes-1)), Rows: 1}
	return &body{layout: layOut(&outer, along.Func, oneItem, target), along: layOut(along, along.Func, lanes, target), copies: 1, share: 1, isWide: true}
}

// stagedBody runs a kernel with copies of some of its rows.
func stagedBody(k *ir.Kernel, s *refine.Staged, size Gang, target machine.Target) *body {
	outer := *k
	outer.Buffers = s.Buffers
	return &body{layout: layOut(&outer, s.Func, size, target), staged: s.Rows, copies: 1, share: 1, isWide: true}
}

func narrowBody(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *body {
	return &body{layout: layOut(k, f, size, target), copies: 1, partial: true, share: 1.0 / 16}
}

// generalBody is scalar if clamped indexes and checks leave little to gain from
// vectors, and a reduction does not need its lanes.
func generalBody(k *ir.Kernel, narrow Gang, target machine.Target) *body {
	vector := narrowBody(k, k.Func, narrow, target)
	if narrow == oneItem || k.Reduction != nil || !vector.gathers() || ir.Count(k.Func.Body) > maxGangNodes {
		return vector
	}
	scalar := narrowBody(k, k.Func, oneItem, target)
	if even := scalar.estimate(target, math.Inf(1)) / borderBias; vector.estimate(target, even) > even {
		return scalar
	}
	return vector
}

func (l *layout) gathers() bool { return ir.Contains(l.Body, l.isApart) }

// isApart reports whether n is an access whose lanes are neither at one element nor side by side.
func (l *layout) isApart(n *ir.Node) bool {
	return n.Op.IsAccess() && (l.spread(n.Args[0]).varying || l.spread(n.Args[0]).stride>>1 != 0)
}

func isLoop(n *ir.Node) bool { return n.Op == ir.Loop }

// candidates lists the wide gangs that a kernel can have, smaller first.
func candidates(k *ir.Kernel, plan Plan, target machine.Target) (gangs []Gang) {
	if fast := plan.Wide.Scalar; TreeLanes(k.Reduction) == 0 {
		gangs = append(gangs, oneItem)
		if abreast := (Gang{1, itemsAbreast}); !k.OfGroups && ir.ContainsUsually(fast.Body, isLoop) && ir.Count(fast.Body) <= maxAbreastNodes &&
			len(spreadOut(k, fast, abreast).divergent) == 0 {
			gangs = append(gangs, abreast)
		}
	}
	narrow, private := narrowGang(k, Gang{Lanes: math.MaxInt}, target).Lanes, privateBytes(k)
	fast := plan.Wide.Vector
	if ir.Contains(fast.Body, dividesGangs) && ir.Contains(fast.Body, isAccumulation) { // as into a bitmap of bytes
		narrow = min(narrow, minLanes)
	}
	for _, rows := range heights(k, fast) {
		for lanes := narrow; lanes <= widest(k, target); lanes *= 2 {
			copies := rows * lanes / narrow
			if copies == 1 || copies*ir.Count(fast.Body) <= maxGangNodes && rows*lanes*private <= maxGangBytes {
				gangs = append(gangs, Gang{lanes, rows})
			}
		}
	}
	return gangs
}

func privateBytes(k *ir.Kernel) (bytes int) {
	for _, buffer := range k.Buffers {
		if buffer.Space == ir.Private {
			bytes += buffer.Count * buffer.ElemSize
		}
	}
	return bytes
}

// heights lists the rows that a gang can have.
func heights(k *ir.Kernel, fast *ir.Func) []int {
	tall, differs := spreadOut(k, fast, Gang{minLanes, 2}), false
	for n := range ir.Uses(fast.Body) {
		differs = differs || (n.Op == ir.Item || n.Op == ir.Param && n.Target.Op == ir.Each) && tall.spread(n).perRow
	}
	switch {
	case !differs || k.Reduction != nil || tall.masksEffects(fast.Body):
		return []int{1}
	case k.OfGroups:
		return []int{1, 2, 4, 8}[:1+min(bits.TrailingZeros(uint(k.Group[1])), 3)]
	}
	return []int{1, 2, 4, 6}
}

// A Choice is a kernel with its wide body for a target.
type Choice struct {
	wide   *body
	spare  *body // if wide is staged, the best that is not, for rows that prove too long or too little used
	rivals []*body
	few    few
	plan   Plan
	target machine.Target
	Cost   float64 // estimated, for each item
}

// Gang is that of the wide body.
func (c Choice) Gang() Gang { return c.wide.size }

// Along is how many lanes lie along a row of the gang's one item, or 0.
func (c Choice) Along() int {
	if c.wide.along == nil {
		return 0
	}
	return c.wide.along.of.Lanes
}

// Choose compiles the wide body for each gang in turn, spills and all, and
// keeps the cheapest. Once growing a gang has done harm, larger ones are skipped.
func Choose(k *ir.Kernel, plan Plan, target machine.Target) Choice {
	best := Choice{Cost: math.Inf(1)}
	costs := map[Gang]float64{}
	var flat []Choice // those of one row
	for _, size := range candidates(k, plan, target) {
		half, quarter := costs[Gang{size.Lanes / 2, size.Rows}], costs[Gang{size.Lanes / 4, size.Rows}]
		if quarter > 0 && (half == 0 || half > quarter) {
			continue
		}
		c := Choice{wide: wideBody(k, plan, size, target), plan: plan, target: target}
		c.Cost = c.wide.estimate(target, best.Cost*worthwhileGain)
		if costs[size] = c.Cost; c.Cost < best.Cost*worthwhileGain {
			best = c
		}
		if c.wide.height() == 1 {
			flat = append(flat, c)
		}
	}
	if along := plan.Wide.Lengthwise; along != nil {
		wide := lengthwiseBody(k, along, target)
		if cost := wide.estimate(target, best.Cost*worthwhileGain); cost < best.Cost*worthwhileGain {
			best.wide, best.Cost = wide, cost
		}
	}
	if plan.Wide.Staged != nil {
		best.tryStaging(k, flat)
	}
	best.findRivals(flat)
	best.few = best.planFew(k)
	return best
}

// tryStaging takes a staged body if one is cheaper, with the best of the choices that fit its frame as a spare.
func (c *Choice) tryStaging(k *ir.Kernel, others []Choice) {
	s, limit := c.plan.Wide.Staged, c.Cost*worthwhileGain
	if c.wide.isScalar() && c.wide.along == nil && len(c.wide.strips) > 0 { // which stays as a rival, and is the faster only on long rows
		limit = c.Cost * stagingDoubt
	}
	for lanes := c.target.VectorBytes() / 4; lanes <= widest(k, c.target) && lanes*stagedBytes(s) <= maxStagedGangBytes; lanes *= 2 {
		wide := stagedBody(k, s, Gang{lanes, 1}, c.target)
		if cost := wide.estimate(c.target, limit); cost < limit {
			limit = cost * worthwhileGain
			fitting := slices.DeleteFunc(slices.Clone(others), func(o Choice) bool { return o.wide.size.Lanes*o.wide.size.Rows > lanes })
			c.wide, c.Cost, c.spare = wide, cost, slices.MinFunc(fitting, func(a, b Choice) int { return cmp.Compare(a.Cost, b.Cost) }).wide
		}
	}
}

// Traits returns those of the entry.
func (c Choice) Traits() abi.Traits {
	rivals := len(c.rivals)
	if c.spare != nil && ir.ContainsUsually(c.wide.Body, isLoop) {
		rivals = 1
	}
	rivalX := 0
	for _, b := range c.rivals {
		if b.step() > c.wide.step() {
			rivalX = max(rivalX, b.step())
		}
	}
	lone := 0
	if c.few.lone != nil && c.wide.staged == nil { // a staged gang takes as long for one item as for all
		lone = c.few.lone.most
	}
	return abi.Traits{
		GangX: c.wide.step(), Rivals: rivals, GangY: c.wide.height(), Cost: int(min(max(c.Cost*picosecondsPerUnit, 1), math.MaxInt32)),
		Loops: ir.ContainsUsually(c.wide.Body, isLoop), Columns: c.wide.readsColumns(), Turns: c.wide.turns(),
		RivalX: rivalX, Narrow: c.few.narrow, Lone: lone, Itemwise: c.few.itemwise,
	}
}
