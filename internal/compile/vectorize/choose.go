package vectorize

import (
	"math"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

const (
	minLanes = 8
	// maxGangNodes bounds the size of a wide body, in IR nodes times narrow gangs.
	maxGangNodes = 6000
	// Small scalar bodies are repeated, to thin out the loop's own instructions.
	scalarCopies, maxCopiedNodes = 4, 24

	// The cost model's units are quarter cycles.
	mispredictCost     = 20   // of a scalar branch on data, on average
	divergencePenalty  = 1.5  // for the lanes that idle in a divergent loop
	worthwhileGain     = 0.97 // what a larger gang must achieve
	picosecondsPerUnit = 75
)

// narrowGang is the gang of the tail and general bodies.
func narrowGang(k *ir.Kernel, wide Gang, target machine.Target) Gang {
	lanes := max(target.VectorBytes()/4, minLanes)
	if tree := TreeLanes(k.Reduction); tree > 0 {
		lanes = min(lanes, tree)
	}
	return Gang{Lanes: min(lanes, wide.Lanes), Rows: 1}
}

func wideBody(f *ir.Func, size Gang, target machine.Target) *body {
	b := &body{layout: layOut(f, size, target), copies: 1, share: 1}
	if size == oneItem && ir.Count(f.Body) <= maxCopiedNodes && !ir.Contains(f.Body, isLoop) {
		b.copies = scalarCopies
	}
	return b
}

func isLoop(n *ir.Node) bool { return n.Op == ir.Loop }

// Gangs lists the wide gangs that a kernel's fast function can have, smaller first.
func Gangs(k *ir.Kernel, fast *ir.Func, target machine.Target) (gangs []Gang) {
	if TreeLanes(k.Reduction) == 0 {
		gangs = append(gangs, oneItem)
	}
	narrow := narrowGang(k, Gang{Lanes: math.MaxInt}, target).Lanes
	heights := []int{1}
	if tall := spreadOut(fast, Gang{narrow, 2}); k.Reduction == nil && !tall.masksEffects(fast.Body) &&
		ir.Contains(fast.Body, func(n *ir.Node) bool { return tall.spread(n).perRow }) {
		heights = append(heights, 2, 4, 6)
	}
	for _, rows := range heights {
		for lanes := narrow; lanes <= target.VectorBytes(); lanes *= 2 {
			if copies := rows * lanes / narrow; copies == 1 || copies*ir.Count(fast.Body) <= maxGangNodes {
				gangs = append(gangs, Gang{lanes, rows})
			}
		}
	}
	return gangs
}

// A choice is a wide body and its estimated cost for each item.
type choice struct {
	*body
	cost float64
}

// chooseGang compiles the wide body for each gang in turn, spills and all, and
// keeps the cheapest. Once growing a gang has done harm, larger ones are skipped.
func chooseGang(k *ir.Kernel, fast *ir.Func, target machine.Target) choice {
	best := choice{cost: math.Inf(1)}
	costs := map[Gang]float64{}
	for _, size := range Gangs(k, fast, target) {
		half, quarter := costs[Gang{size.Lanes / 2, size.Rows}], costs[Gang{size.Lanes / 4, size.Rows}]
		if quarter > 0 && (half == 0 || half > quarter) {
			continue
		}
		c := choice{body: wideBody(fast, size, target)}
		c.cost = c.estimate(k, target)
		if costs[size] = c.cost; c.cost < best.cost*worthwhileGain {
			best = c
		}
	}
	return best
}

func (c choice) estimate(k *ir.Kernel, target machine.Target) float64 {
	n := newEntry(k, target)
	s := stretch{y: n.task(abi.TaskY0), first: n.task(abi.TaskX0), end: n.task(abi.TaskX1)}
	if k.Reduction != nil {
		n.totals = n.newTotals(c.size.Lanes, narrowGang(k, c.size, target).Lanes)
		n.totals.at = s
		n.totals.start()
	}
	// A long row makes all but the loop itself count for little.
	const rowWeight = 64
	n.b.Scope(rowWeight, func() { n.sweep(c.body, n.b.NewVar(s.first), s.end, s.y) })
	if n.totals != nil {
		n.totals.write(n.totals.output(), n.totals.collapse())
	}
	perStep := n.finish().Cost()/(rowWeight*assumedTrips) + float64(float64(c.copies)*c.stalls(c.Body, true))
	if ir.Contains(c.Body, func(n *ir.Node) bool { return isLoop(n) && c.divergent[n] }) {
		perStep *= divergencePenalty
	}
	return perStep / float64(c.step()*c.size.Rows)
}

// stalls estimates the time that a body waits on latency and on mispredicted
// branches, which does not grow with the gang. Successive gangs overlap, so their
// chains count for less than those of a loop's trips.
func (l *layout) stalls(body []*ir.Node, outermost bool) float64 {
	ready, inputs := map[*ir.Node]int{}, ir.InputsOf{}
	longest, total := 0, 0.0
	var visit func(body []*ir.Node)
	visit = func(body []*ir.Node) {
		for _, n := range body {
			for _, arg := range n.Args {
				ready[n] = max(ready[n], ready[arg])
			}
			ready[n] += latency(n)
			longest = max(longest, ready[n])
			if n.Op == ir.Loop {
				total += float64(assumedTrips * l.stalls(n.Body, false))
				continue
			}
			if n.Op == ir.If && l.size == oneItem && inputs.Of(n.Args[0])&(ir.FromX|ir.FromData) != 0 && !endsLoop(n) {
				total += mispredictCost
			}
			visit(n.Body)
			visit(n.Else)
			for _, result := range n.Results {
				for _, source := range opt.Sources(result, l.breaks) {
					ready[result] = max(ready[result], ready[source])
				}
			}
		}
	}
	visit(body)
	if outermost {
		return total + float64(longest)/2
	}
	return total + float64(longest)
}

func endsLoop(n *ir.Node) bool {
	exit, _, ok := ir.Exits(n)
	return ok && isLoop(exit.Target)
}

// latency is about how many cycles a node takes.
func latency(n *ir.Node) int {
	switch {
	case n.Op >= ir.Div && n.Op <= ir.RemU, n.Op == ir.Sqrt:
		return 14
	case n.Op == ir.Load, n.Op == ir.Mul, n.Op == ir.MulHiU, n.Type.IsFloat():
		return 4
	}
	return 1
}

func (c choice) traits() abi.Traits {
	t := abi.Traits{
		GangX: c.step(), GangY: c.size.Rows,
		Cost: int(min(max(c.cost*picosecondsPerUnit, 1), math.MaxInt32)), Loops: ir.Contains(c.Body, isLoop),
	}
	ir.Walk(c.Body, func(loop *ir.Node) {
		t.Columns = t.Columns || c.size.Rows > 1 && isLoop(loop) && ir.Contains(loop.Body, func(n *ir.Node) bool {
			return n.Op == ir.Load && c.spread(n).varying && !c.spread(n).perRow
		})
	})
	return t
}
