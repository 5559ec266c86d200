package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A Gang is the size of the box of items that one pass through a body runs.
type Gang struct {
	Lanes int // along X; with one, all the code is scalar
	// Rows lie along Y, but in a scalar gang along X: its items then run abreast,
	// hiding each other's latency.
	Rows int
}

// rowAxis is the axis along which the gang's rows lie.
func (s Gang) rowAxis() int { return min(s.Lanes-1, 1) }

var oneItem = Gang{Lanes: 1, Rows: 1}

// A gang emits one copy of a function for a Gang of items.
type gang struct {
	*entry
	*layout
	x, y  linear    // of its first item, or of its group
	place [3]linear // of its first item within the group
	// present has the lanes that hold an item, and active has, for each row,
	// those that control has brought here. Nil is all. Some lane is always active.
	present bundle
	count   reg // of the present lanes, which are the first
	active  []bundle
	// mayShare is set if accumulations must heed the task's Atomic.
	mayShare bool
	// retry is where a failed guess goes, and with retriesFaults any failed check.
	retry         machine.Label
	retriesFaults bool
	flow          *flow                // of a wide body
	packs         map[*ir.Node]packing // the loads that may come from the panel
	// In a strip, each scan by its buffer, and the run of each cursor's Atomic.
	scans map[uint64]heldScan
	runs  map[*ir.Node]run

	values    map[*ir.Node][]value // by row
	words     map[wordsKey]bundle  // gathered for several loads
	cursors   map[*ir.Node]cursor  // of the loads that read ahead
	open      []*construct
	postponed map[*ir.Node][]*ir.Node // writes that wait for the last of their kind, which lists them all
}

// A value is one row of an IR value: lanes if it is varying, and otherwise the
// scalar that its first lane holds.
type value struct {
	quads  bundle // a sum of quads, before it was cut to narrower lanes
	scalar linear
	lanes  bundle
	source *source
	packed *packed
}

// A source is where a value was loaded from. While memory is unchanged, loading
// it again with an extension or a broadcast is cheaper than converting it.
type source struct {
	at    machine.Address
	typ   ir.Type
	epoch int
}

func (n *entry) newGang(l *layout, x, y linear) *gang {
	return &gang{
		entry: n, layout: l, x: x, y: y,
		values: map[*ir.Node][]value{}, postponed: map[*ir.Node][]*ir.Node{}, words: map[wordsKey]bundle{}, cursors: map[*ir.Node]cursor{},
	}
}

func (g *gang) whole(t ir.Type) machine.Shape { return machine.Shape{Type: t, Lanes: g.size.Lanes} }

func (g *gang) maskShape() machine.Shape { return g.whole(ir.IntOfSize(g.maskWidth)).AsMask() }

// activeIn returns a row's active lanes.
func (g *gang) activeIn(row int) bundle {
	if g.active == nil {
		return bundle{}
	}
	return g.active[row]
}

func (g *gang) value(n *ir.Node, row int) value {
	if n.Op.IsLeaf() {
		return value{scalar: g.leaf(n, row)}
	}
	rows := g.values[n]
	return rows[min(row, len(rows)-1)]
}

func (g *gang) leaf(n *ir.Node, row int) linear {
	var at machine.Input
	switch n.Op {
	case ir.Const:
		if n.Type.IsInt() {
			return linear{offset: n.Int()}
		}
		return inReg(g.e.Const(machine.Scalar(n.Type), n.Imm))
	case ir.Item:
		if n.Imm == ir.LaneAxis {
			return linear{}
		}
		if n.Imm < 2 {
			if g.spread(n).perRow {
				return [2]linear{g.x, g.y}[n.Imm].plus(int64(row))
			}
			return [2]linear{g.x, g.y}[n.Imm]
		}
		return inReg(g.task(abi.TaskZ))
	case ir.Size:
		return inReg(g.task(abi.TaskSize + 8*int(n.Imm)))
	case ir.Origin:
		return inReg(g.task(abi.TaskOrigin + 8*int(n.Imm)))
	case ir.Address:
		return inReg(g.pointer(n.Imm)) // which follows a stack that moves, so that two are compared as they are at one time
	case ir.Arg:
		if extra := int(n.Imm) - len(g.kernel.Scalars); extra >= 0 {
			return g.captured[extra]
		}
		at = machine.Input{Param: machine.Args, Offset: g.kernel.Scalars[n.Imm].Offset}
	case ir.Len, ir.Cap:
		at = machine.Input{Param: machine.Args, Offset: g.kernel.Buffers[n.Imm].Offset + 8*int(1+n.Op-ir.Len)}
	}
	return inReg(g.e.Input(n.Type, at))
}

// scalar returns a value that is not varying, as its first lane has it.
func (g *gang) scalar(n *ir.Node, row int) reg { return g.compute(n.Type, g.value(n, row).scalar) }

// early computes a pure value ahead of its turn.
func (g *gang) early(n *ir.Node) linear {
	if !n.Op.IsLeaf() && g.values[n] == nil {
		for _, arg := range n.Args {
			g.early(arg)
		}
		g.define(n, func(row int) value { return g.pure(n, row) })
	}
	return g.value(n, 0).scalar
}

// evaluate computes a polynomial of values that are known or pure, for the first item.
func (g *gang) evaluate(p poly.Poly) (sum linear) {
	for _, t := range p {
		product := linear{offset: 1}
		for _, atom := range t.Factors {
			factor := g.early(atom)
			if atom.Type != ir.I64 {
				factor = inReg(g.e.Convert(ir.SignExt, word, machine.Scalar(atom.Type), g.compute(atom.Type, factor)))
			}
			product = g.times(product, factor)
		}
		sum = sum.add(product.scaled(t.Coefficient))
	}
	return sum
}

// reloadable returns v's source, if memory still holds it.
func (g *gang) reloadable(v value) *source {
	if v.source != nil && v.source.epoch == g.b.Epoch() {
		return v.source
	}
	return nil
}

// extension is how n's lanes widen.
func (g *gang) extension(n *ir.Node) ir.Op {
	if n.Type.IsInt() && g.ranges.Of(n).Lo >= 0 {
		return ir.ZeroExt
	}
	return ir.SignExt
}

// vector returns any value in lanes of type t, or a Bool as a mask that suits them.
func (g *gang) vector(n *ir.Node, row int, t ir.Type) bundle {
	whole := g.whole(t)
	if n.Type == ir.Bool {
		whole = whole.AsMask()
	}
	if n.Op == ir.Const {
		return g.constant(whole, n.Imm)
	}
	if clamped, ok := g.saturation(n, t); ok {
		return g.saturate(clamped, row, t)
	}
	v, s := g.value(n, row), g.spread(n)
	from := g.reloadable(v)
	switch {
	case s.varying && from != nil && t > from.typ && g.target.Supports(machine.Widening, t, true):
		return g.build(whole, func(each machine.Shape, i int) reg {
			return g.e.LoadExtended(g.extension(n), each, from.typ, from.at.Plus(i*each.Lanes*from.typ.Size()))
		})
	case v.packed != nil && t > v.packed.typ:
		return g.unpack(*v.packed, g.extension(n), t)
	case s.varying:
		return g.resize(g.extension(n), whole.Type, v.lanes)
	case from != nil && from.typ == t:
		return g.build(whole, func(each machine.Shape, _ int) reg { return g.e.LoadBroadcast(each, from.at) })
	case s.stride == 0:
		return g.broadcast(whole, g.scalar(n, row))
	}
	return g.apply(ir.Add, g.broadcast(whole, g.scalar(n, row)), g.ramp(whole, s.stride))
}

// held returns n in the form that the member of a construct has. A scalar is a
// bundle of one register.
func (g *gang) held(member, n *ir.Node, row int) bundle {
	if g.spread(member).varying {
		return g.vector(n, row, g.laneType(member))
	}
	return bundle{machine.Scalar(n.Type), []reg{g.scalar(n, row)}}
}

// fromHeld is the inverse of held.
func fromHeld(v bundle) value {
	if v.each.Lanes == 0 {
		return value{scalar: inReg(v.regs[0])}
	}
	return value{lanes: v}
}
