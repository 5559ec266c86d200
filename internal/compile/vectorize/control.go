package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// assumedTrips is how often a loop is taken to run, for weighing its code.
const assumedTrips = 16

// trips is how often the code of a loop is taken to run.
func (l *layout) trips(loop *ir.Node) int {
	if l.strips[loop] != nil {
		return 1
	}
	trips := cmp.Or(loop.Trips, assumedTrips)
	if most := l.sums.MostTrips(loop); most > 0 && most < assumedTrips {
		return min(trips, int(most))
	}
	return trips
}

// rareShare is how often the rare arm of an If is taken to run.
const rareShare = 1.0 / 4096

// A construct is an open Block, If or Loop.
//
// One that is not divergent is ordinary branching code. In a divergent one, a
// Break only parks the active lanes: it blends their values into the results,
// and control goes on with the lanes that still have work inside.
type construct struct {
	node    *ir.Node
	results [][]variable // by result and row
	arrived []variable   // the lanes parked at its end, by row, if others may leak
	initial []*ir.Node   // by result, the constant that every lane still holds, if any
	parked  bool         // some Break to it may have run
	end     machine.Label
	next    machine.Label // where to go when no lane is active
}

// run emits a body.
func (g *gang) run(body []*ir.Node) {
	for i, n := range body {
		g.b.Pos = n.Pos
		switch {
		case n.Op.IsPure():
			g.define(n, func(row int) value {
				v := g.pure(n, row)
				if from, slides := g.slides[n]; slides && g.active == nil && v.lanes.regs != nil {
					return value{lanes: g.slide(v.lanes, from, row)}
				}
				return v
			})
		case n.Op == ir.Load:
			g.define(n, func(row int) value { return g.load(n, row) })
		case n.Op == ir.Atomic && g.scans[n.Imm].scan != nil:
			g.values[n] = []value{g.scan(n)}
		case n.Op == ir.Atomic:
			g.define(n, func(row int) value { return g.access(n, row).atomic() })
		case n.Op == ir.Fence:
			g.e.Fence()
		case n.Op == ir.Store && (g.merge(body[i:]) || g.storeTransposed(n)):
		case n.Op == ir.Accumulate && (g.splat(body[i:]) || g.accumulateRows(n)):
		case n.Op.IsWrite():
			for row := range g.size.Rows {
				g.write(n, row)
			}
		case n == g.premise, n.Op == ir.Check && g.checksRun(n):
		case n.Op == ir.Check:
			for row := range g.rows(n.Args[0]) {
				g.check(n, row)
			}
		case n.Op == ir.Each:
			g.each(n)
		case n.Op.IsConstruct():
			g.construct(n)
		case n.Op == ir.Break:
			g.leave(n)
		case n.Op == ir.Unreachable:
			g.b.Jump(g.faults.stop)
		}
	}
}

func (g *gang) define(n *ir.Node, emit func(row int) value) {
	rows := make([]value, g.rows(n))
	for row := range rows {
		rows[row] = emit(row)
	}
	g.values[n] = rows
}

func (g *gang) defineFrom(members []*ir.Node, variables [][]variable) {
	for i, member := range members {
		g.define(member, func(row int) value { return fromHeld(g.get(variables[i][row])) })
	}
}

// eachRow collects something for each of the gang's rows.
func eachRow[T any](rows int, make func(row int) T) (all []T) {
	for row := range rows {
		all = append(all, make(row))
	}
	return all
}

func (g *gang) construct(n *ir.Node) {
	if exit, when, ok := ir.Exits(n); ok {
		g.leaveIf(n.Args[0], when, exit)
		return
	}
	if g.active == nil && g.inLoop() && g.storesByData(n) {
		g.runBothArms(n)
		return
	}
	c := g.begin(n)
	entering := g.active
	g.open = append(g.open, c)
	switch {
	case n.Op == ir.Loop:
		g.loop(c)
	case n.Op != ir.If:
		g.b.Scope(1, func() { g.run(n.Body) })
	case g.spread(n.Args[0]).splits():
		g.splitIf(c)
	case isLopsided(n):
		seldom, aside := seldomIs(n.Args[0], true), g.b.NewLabel()
		g.branch(n.Args[0], seldom, aside)
		g.b.Aside(aside, func() { g.arm(n, seldom, seldomShare) })
		g.active = entering
		g.arm(n, !seldom, 1)
	default:
		otherwise := g.b.NewLabel()
		g.branch(n.Args[0], false, otherwise)
		g.arm(n, true, 0.7)
		g.b.Mark(otherwise)
		g.active = entering
		g.arm(n, false, 0.7)
	}
	g.open, g.active = g.open[:len(g.open)-1], entering
	g.b.Mark(c.end)
	if c.arrived != nil {
		g.active = eachRow(g.size.Rows, func(row int) bundle { return g.get(c.arrived[row]) })
		g.branchAny(false, g.innermostDivergent().next, g.active...)
	}
	g.defineFrom(n.Results, c.results)
	for i := 0; n.Op == ir.Loop && i < len(n.Results); i++ {
		for row, v := range g.values[n.Results[i]] {
			g.values[n.Results[i]][row].lanes = g.split(v.lanes)
		}
	}
}

// arm emits an arm of an If, which unless it is rare runs the given share of the time.
func (g *gang) arm(n *ir.Node, value bool, share float64) {
	if n.Rare && value {
		g.b.Apart(rareShare, func() { g.run(n.Body) })
		return
	}
	g.b.Scope(share, func() { g.run(n.Arm(value)) })
}

func (g *gang) begin(n *ir.Node) *construct {
	c := &construct{node: n, end: g.b.NewLabel()}
	c.next = c.end
	for i, result := range n.Results {
		initial := &ir.Node{}
		if exits := g.breaks[n]; g.divergent[n] && g.spread(result).varying && len(exits) > 0 && exits[0].Args[i].Op == ir.Const {
			initial = exits[0].Args[i]
		}
		c.initial = append(c.initial, initial)
		c.results = append(c.results, eachRow(g.rows(result), func(int) variable {
			if !g.spread(result).varying {
				return g.emptyVariable(machine.Scalar(result.Type), 1)
			}
			whole := g.whole(g.laneType(result))
			whole.Mask = result.Type == ir.Bool
			return g.newVariable(g.constant(whole, initial.Imm))
		}))
	}
	if g.divergent[n] && g.leaks[n] {
		c.arrived = eachRow(g.size.Rows, func(int) variable { return g.newVariable(g.constant(g.maskShape(), 0)) })
	}
	return c
}

func (g *gang) innermostDivergent() *construct {
	for _, c := range slices.Backward(g.open) {
		if g.divergent[c.node] {
			return c
		}
	}
	return nil
}

func (g *gang) targetOf(exit *ir.Node) (c *construct, inLoop bool) {
	at := slices.IndexFunc(g.open, func(c *construct) bool { return c.node == exit.Target })
	return g.open[at], slices.ContainsFunc(g.open[at:], func(c *construct) bool { return c.node.Op == ir.Loop })
}

// branch goes to the label if a uniform condition has the value when.
func (g *gang) branch(cond *ir.Node, when bool, to machine.Label) {
	ir.Conjuncts(cond, !when, func(cond *ir.Node, value bool) { g.e.Branch(g.scalar(cond, 0), !value, to) })
}

// mask returns the active lanes of a row, spelt out.
func (g *gang) mask(row int) bundle {
	if g.active == nil {
		return g.constant(g.maskShape(), 1)
	}
	return g.active[row]
}

// where returns, for each row, the active lanes in which cond has the given value.
func (g *gang) where(cond *ir.Node, value bool) []bundle {
	return eachRow(g.size.Rows, func(row int) bundle {
		lanes := g.vector(cond, row, g.maskShape().Type)
		if !value {
			lanes = g.apply(ir.Not, lanes)
		}
		if g.active == nil {
			return lanes
		}
		return g.apply(ir.And, g.active[row], lanes)
	})
}

// deliver passes a Break's values to its target, for the active lanes. Lanes that
// have yet to arrive may be overwritten too, so the first Break needs no blend.
func (g *gang) deliver(exit *ir.Node) *construct {
	c, inLoop := g.targetOf(exit)
	for i, result := range c.node.Results {
		if exit.Args[i] == c.initial[i] && !inLoop || g.keeps(result) {
			continue
		}
		c.initial[i] = nil
		for row, to := range c.results[i] {
			v := g.held(result, exit.Args[i], row)
			if g.divergent[c.node] && (c.parked || inLoop) {
				v = g.blend(g.activeIn(row), v, g.get(to))
			}
			g.set(to, v)
		}
	}
	c.parked = true
	return c
}

func (g *gang) arrive(c *construct, lanes func() []bundle) {
	if c.arrived != nil {
		for row, mask := range lanes() {
			g.set(c.arrived[row], g.apply(ir.Or, g.get(c.arrived[row]), mask))
		}
	}
}

// leave emits a Break.
func (g *gang) leave(exit *ir.Node) {
	c := g.deliver(exit)
	if g.divergent[c.node] {
		g.arrive(c, func() []bundle { return eachRow(g.size.Rows, g.mask) })
		g.b.Jump(g.innermostDivergent().next)
		return
	}
	g.b.Jump(c.end)
}

// leaveIf emits a Break that the lanes take in which cond has the value when.
func (g *gang) leaveIf(cond *ir.Node, when bool, exit *ir.Node) {
	if !g.spread(cond).splits() {
		leaving := g.b.NewLabel()
		g.branch(cond, when, leaving)
		g.b.Cold(leaving, func() { g.leave(exit) })
		return
	}
	c, next := g.deliver(exit), g.innermostDivergent().next
	g.arrive(c, func() []bundle { return g.where(cond, when) })
	ir.Conjuncts(cond, !when, func(cond *ir.Node, stay bool) {
		if g.spread(cond).splits() {
			g.active = g.where(cond, stay)
		} else {
			g.e.Branch(g.scalar(cond, 0), !stay, next)
		}
	})
	g.branchAny(false, next, g.active...)
}

// splitIf runs each arm for its own lanes, and skips an arm that has none.
func (g *gang) splitIf(c *construct) {
	n, entering := c.node, g.active
	isBare := func(arm []*ir.Node) bool { return len(arm) == 1 && arm[0].Op == ir.Break && arm[0].Target == n }
	order := []bool{true, false}
	if isBare(n.Else) { // it then costs no blend
		order = []bool{false, true}
	}
	for _, value := range order {
		arm := n.Arm(value)
		c.next, g.active = g.b.NewLabel(), entering
		if rare, all := g.b.NewLabel(), eachRow(g.size.Rows, func(row int) int { return row }); n.Rare && value && g.branchOnExtreme(n.Args[0], true, all, rare) {
			g.b.Aside(rare, func() {
				g.b.Scope(rareShare, func() {
					g.afresh(n.Args[0], func() {
						g.active = g.where(n.Args[0], true)
						g.run(n.Body)
					})
				})
			})
			g.b.Mark(c.next)
			continue
		}
		g.active = g.where(n.Args[0], value)
		switch {
		case n.Rare && value:
			rare := g.b.NewLabel()
			g.branchAny(true, rare, g.active...)
			g.b.Aside(rare, func() { g.arm(n, value, 0) })
		case !isBare(arm):
			g.branchAny(false, c.next, g.active...)
			fallthrough
		default:
			g.arm(n, value, 0.9)
		}
		g.b.Mark(c.next)
	}
}

// each covers a work-group with gangs. Their rows divide its height.
func (g *gang) each(n *ir.Node) {
	var along func(axis int)
	along = func(axis int) {
		if axis < 0 {
			if width := n.Args[0].Int(); width%int64(g.size.Lanes) != 0 {
				g.keepFirst(g.compute(ir.I64, g.place[0].scaled(-1).plus(width)))
			}
			g.construct(n)
			g.present, g.active = bundle{}, nil
			return
		}
		at := func(place linear) {
			g.place[axis] = place
			g.define(n.Params[axis], func(row int) value { return value{scalar: place.plus(int64(row))} })
			along(axis - 1)
		}
		size, step := int(n.Args[axis].Int()), [3]int{g.size.Lanes, g.size.Rows, 1}[axis]
		if size <= step {
			at(linear{})
			return
		}
		g.countOnce((size+step-1)/step, g.b.NewVar(g.number(0)), step, g.number(int64(size)), func(place reg) { at(inReg(place)) })
	}
	g.b.Scope(1, func() { along(2) })
	g.place = [3]linear{}
}

// keeps reports whether a result is best left in the parameter of a divergent loop that every exit passes,
// which lanes then stop updating when they leave.
func (g *gang) keeps(result *ir.Node) bool {
	sources := slices.Compact(opt.Sources(result, g.breaks))
	if len(sources) != 1 || !g.divergent[result.Target] || !g.target.Supports(machine.Merging, result.Type, true) {
		return false
	}
	param := sources[0]
	return param.Op == ir.Param && param.Target == result.Target && param.Type != ir.Bool &&
		g.spread(param).varying && g.spread(param) == g.spread(result) && g.widths[param] == g.widths[result]
}

// updated returns a parameter with its next value in the lanes of a mask. A choice that may leave it as it is only narrows the mask.
func (g *gang) updated(param, next *ir.Node, mask bundle, row int) bundle {
	_, tabled := g.cases[next]
	if op, _, _ := extremum(next); next.Op == ir.Select && op == ir.Invalid && !tabled && g.uses[next] == 1 && slices.Contains(next.Args[1:], param) {
		changes := g.vector(next.Args[0], row, mask.each.Type)
		if next.Args[1] == param {
			return g.updated(param, next.Args[2], g.apply(ir.And, mask, g.apply(ir.Not, changes)), row)
		}
		return g.updated(param, next.Args[1], g.apply(ir.And, mask, changes), row)
	}
	return g.blend(mask, g.held(param, next, row), g.value(param, row).lanes)
}

func (g *gang) loop(c *construct) {
	n := c.node
	params := make([][]variable, len(n.Params))
	for i, param := range n.Params {
		params[i] = eachRow(g.rows(param), func(row int) variable { return g.newVariable(g.split(g.held(param, n.Args[i], row))) })
	}
	if s := g.strips[n]; s != nil {
		g.prefetchPicked(n)
		if g.runStrip(s, params); s.leavesNoTrips() {
			head, _ := s.Parts()
			exit, _, _ := ir.Exits(s.Test)
			g.defineFrom(n.Params, params)
			g.b.Scope(1, func() { g.run(append(slices.Clip(head), exit)) })
			return
		}
	}
	kept := make([]bool, len(n.Params))
	for i, result := range n.Results {
		if g.keeps(result) {
			param := g.breaks[n][0].Args[i].Imm
			c.results[i], kept[param] = params[param], true
		}
	}
	var looping []variable
	if g.divergent[n] {
		looping = eachRow(g.size.Rows, func(row int) variable { return g.newVariable(g.mask(row)) })
	}
	g.prefetchRagged(n)
	g.startCursors(n)
	g.repeat(g.trips(n), func() {
		g.defineFrom(n.Params, params)
		if looping != nil {
			g.active = eachRow(g.size.Rows, func(row int) bundle { return g.get(looping[row]) })
		}
		g.run(n.Body)
		next := ir.Last(n.Body)
		if next.Op != ir.Continue {
			return
		}
		values := make([][]bundle, len(n.Params))
		for i, param := range n.Params {
			values[i] = eachRow(g.rows(param), func(row int) bundle {
				if kept[i] {
					return g.updated(param, next.Args[i], g.active[row], row)
				}
				return g.held(param, next.Args[i], row)
			})
		}
		for i := range values {
			for row, v := range values[i] {
				g.set(params[i][row], v)
			}
		}
		for row, mask := range looping {
			g.set(mask, g.active[row])
		}
	})
}
