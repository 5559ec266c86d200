package vectorize

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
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
	itemsAbreast, maxAbreastNodes = 4, 100

	// A shorter body leaves prefetching to the processor, and is often run in the cache.
	minStreamingNodes = 8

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

func wideBody(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *body {
	b := &body{layout: layOut(k, f, size, target), copies: 1, share: 1}
	if size == oneItem && !k.OfGroups && ir.Count(f.Body) <= maxCopiedNodes && !ir.Contains(f.Body, isLoop) {
		b.copies = scalarCopies
	}
	b.streams = !k.OfGroups && usualSize(f.Body) > minStreamingNodes && !ir.ContainsUsually(f.Body, isLoop)
	b.overlaps = size.Lanes > minLanes && trafficOf(b.layout).repeatable
	return b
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
	if scalar := narrowBody(k, k.Func, oneItem, target); scalar.estimate(target) < borderBias*vector.estimate(target) {
		return scalar
	}
	return vector
}

func (l *layout) gathers() bool {
	return ir.Contains(l.Body, func(n *ir.Node) bool {
		return n.Op.IsAccess() && (l.spread(n.Args[0]).varying || l.spread(n.Args[0]).stride>>1 != 0)
	})
}

func isLoop(n *ir.Node) bool { return n.Op == ir.Loop }

// Gangs lists the wide gangs that a kernel's fast function can have, smaller first.
func Gangs(k *ir.Kernel, fast *ir.Func, target machine.Target) (gangs []Gang) {
	if TreeLanes(k.Reduction) == 0 {
		gangs = append(gangs, oneItem)
		if abreast := (Gang{1, itemsAbreast}); !k.OfGroups && ir.ContainsUsually(fast.Body, isLoop) && ir.Count(fast.Body) <= maxAbreastNodes &&
			len(spreadOut(k, fast, abreast).divergent) == 0 {
			gangs = append(gangs, abreast)
		}
	}
	narrow, private := narrowGang(k, Gang{Lanes: math.MaxInt}, target).Lanes, 0
	for _, buffer := range k.Buffers {
		if buffer.Space == ir.Private {
			private += buffer.Count * buffer.ElemSize
		}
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

// heights lists the rows that a gang can have.
func heights(k *ir.Kernel, fast *ir.Func) []int {
	tall, usesY := spreadOut(k, fast, Gang{minLanes, 2}), false
	for n := range ir.Uses(fast.Body) {
		usesY = usesY || (n.Op == ir.Item || n.Op == ir.Param) && tall.spread(n).perRow
	}
	switch {
	case !usesY || k.Reduction != nil || tall.masksEffects(fast.Body):
		return []int{1}
	case k.OfGroups:
		return []int{1, 2, 4, 8}[:1+min(bits.TrailingZeros(uint(k.Group[1])), 3)]
	}
	return []int{1, 2, 4, 6}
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
		c := choice{body: wideBody(k, fast, size, target)}
		c.cost = c.estimate(target)
		if costs[size] = c.cost; c.cost < best.cost*worthwhileGain {
			best = c
		}
	}
	return best
}

func (c choice) traits() abi.Traits {
	t := abi.Traits{
		GangX: c.step(), GangY: c.height(),
		Cost: int(min(max(c.cost*picosecondsPerUnit, 1), math.MaxInt32)), Loops: ir.ContainsUsually(c.Body, isLoop),
	}
	ir.Walk(c.Body, func(loop *ir.Node) {
		t.Columns = t.Columns || c.height() > 1 && isLoop(loop) && ir.Contains(loop.Body, func(n *ir.Node) bool {
			return n.Op == ir.Load && c.spread(n).varying && !c.spread(n).perRow
		})
	})
	return t
}
