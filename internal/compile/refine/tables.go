package refine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A costly function of a number with few values, such as a curve of a pixel's level, is computed once for each value, and then looked up.
const (
	// minTableItems is how many items a plane must have to repay its tables.
	minTableItems = 2 * MaxTableEntries
	// The steps on 32-bit lanes that a lookup is worth, for bytes and for each 32 bits of longer entries.
	byteLookupSteps, wordLookupSteps = 16, 36
	divisionSteps                    = 8
)

// A Table is a Local buffer, whose entry X the function stores. It must run for every X below [MaxTableEntries].
type Table struct {
	Buffer uint64
	Fill   *ir.Func
}

// Tabulated is a kernel with buffers for some tables, and a function that uses them.
type Tabulated struct {
	Kernel  *ir.Kernel
	Func    *ir.Func
	Tables  []Table
	inLoops bool
}

// NeedsTables appends whether a launch must fill them. In any other, the function only retries.
func (t Tabulated) NeedsTables(b *ir.Builder) *ir.Node { return worthTables(b, t.inLoops) }

// Tabulate makes the tables that the fast function of k gains by, which may be none.
func Tabulate(k *ir.Kernel, fast *ir.Func) Tabulated {
	out := Tabulated{Kernel: new(*k), Func: fast}
	if !k.OfGroups {
		out.Func = apply(out.Kernel, fast, func(r *round) { out.Tables, out.inLoops = r.tabulate() })
	}
	return out
}

// worthTables appends whether a launch needs its tables. Loops may use them any number of times.
func worthTables(b *ir.Builder, inLoops bool) *ir.Node {
	if inLoops {
		return b.Bool(true)
	}
	side := func(axis uint64) *ir.Node {
		return b.Op(ir.Min, b.Leaf(ir.Size, ir.I64, axis), b.Int(ir.I64, minTableItems))
	}
	return b.Op(ir.Le, b.Int(ir.I64, minTableItems), b.Op(ir.Mul, side(0), side(1)))
}

// A tabulator works on steps: pure nodes, and constructs that only compute.
type tabulator struct {
	*round
	steps []*ir.Node // in order, but for those within others
	// keys has the number that each step follows from, with what the launch fixes. It is nil if there is only the latter.
	keys   map[*ir.Node]*ir.Node
	needs  map[*ir.Node][]*ir.Node // the values that a step takes
	uses   map[*ir.Node]int
	tables []Table
	fills  map[string]uint64 // buffers, by the text of their functions
}

func (r *round) tabulate() (_ []Table, inLoops bool) {
	t := tabulator{round: r, keys: map[*ir.Node]*ir.Node{}, needs: map[*ir.Node][]*ir.Node{}, uses: ir.Uses(r.Func.Body), fills: map[string]uint64{}}
	t.findSteps(r.Func.Body)
	loops := ir.Region{} // where there are loops, little time goes outside them
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op == ir.Loop && !loops[n] {
			maps.Copy(loops, ir.RegionOf(n))
		}
	})
	fills, settled, spared, bytes := map[*ir.Node]*ir.Func{}, map[*ir.Node]bool{}, map[*ir.Node]bool{}, opt.NewBytewise()
	for _, step := range slices.Backward(t.steps) {
		v := valueOf(step)
		if t.keys[step] == nil || settled[step] || v == nil || v.Type == ir.Bool || len(loops) > 0 && !loops[step] {
			continue
		}
		worth := wordLookupSteps * max(t.entryType(v).Size()/4, 1)
		if t.entryType(v) == ir.I8 {
			worth = byteLookupSteps
		}
		if own := t.ownSteps(step); stepsIn(own) >= worth {
			if t.entryType(v) != ir.I8 || bytes.Key(v) != t.keys[step] { // or else the vectoriser has it as a constant
				fills[step] = t.fill(step)
			}
			for _, n := range own {
				settled[n], spared[n] = true, fills[step] != nil
			}
		}
	}
	if len(fills) == 0 {
		return nil, false
	}
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if fills[n] != nil {
			r.same[valueOf(n)] = t.lookUp(n, fills[n])
		}
		return !spared[n]
	})
	r.guessAtStart(func() *ir.Node { return worthTables(&r.Builder, len(loops) > 0) })
	return t.tables, len(loops) > 0
}

// stepOf returns the step that would yield a value.
func stepOf(v *ir.Node) *ir.Node {
	if v.Op == ir.Result {
		return v.Target
	}
	return v
}

// valueOf returns what a step yields, or nil unless that is one value.
func valueOf(step *ir.Node) *ir.Node {
	switch {
	case !step.Op.IsConstruct():
		return step
	case len(step.Results) == 1:
		return step.Results[0]
	}
	return nil
}

func (t *tabulator) findSteps(body []*ir.Node) {
	for _, n := range body {
		if !t.follow(n) {
			t.findSteps(n.Body)
			t.findSteps(n.Else)
		}
	}
}

// follow adds n as a step, if it is one and has one key at most.
func (t *tabulator) follow(n *ir.Node) bool {
	whole := []*ir.Node{n}
	if n.Op.IsTerminator() || ir.Contains(whole, func(n *ir.Node) bool {
		return n.Op == ir.RsqrtApprox || !n.Op.IsPure() && n.Op != ir.If && n.Op != ir.Block && n.Op != ir.Break
	}) || ir.Escapes(whole) {
		return false
	}
	var needs []*ir.Node
	inside := ir.RegionOf(n)
	ir.Walk(whole, func(n *ir.Node) { needs = append(needs, slices.DeleteFunc(slices.Clone(n.Args), inside.Defines)...) })
	var key *ir.Node
	for _, v := range needs {
		own, isStep := t.keys[stepOf(v)]
		switch {
		case isStep, v.Op.IsLeaf() && t.inputs.Of(v) == 0:
		case t.hasFewValues(v):
			own = v
		default:
			return false
		}
		if key = cmp.Or(key, own); own != nil && own != key {
			return false
		}
	}
	t.steps, t.keys[n], t.needs[n] = append(t.steps, n), key, needs
	return true
}

func (t *tabulator) hasFewValues(v *ir.Node) bool {
	return v.Type.IsInt() && t.inputs.Of(v)&ir.FromData != 0 && uint64(t.ranges.Of(v).Hi-t.ranges.Of(v).Lo) < MaxTableEntries
}

// ownSteps returns a step, and those with its key that nothing else needs.
func (t *tabulator) ownSteps(last *ir.Node) []*ir.Node {
	own, taken := []*ir.Node{last}, map[*ir.Node]int{}
	for i := 0; i < len(own); i++ {
		for _, v := range t.needs[own[i]] {
			step := stepOf(v)
			uses := t.uses[step]
			for _, result := range step.Results {
				uses += t.uses[result]
			}
			if taken[step]++; t.keys[step] != nil && taken[step] == uses {
				own = append(own, step)
			}
		}
	}
	return own
}

// stepsIn counts the usual work of some nodes, in steps on 32-bit lanes.
func stepsIn(nodes []*ir.Node) (count int) {
	ir.ContainsUsually(nodes, func(n *ir.Node) bool {
		words := max(n.Type.Size()/4, 1)
		switch {
		case n.Op >= ir.Div && n.Op <= ir.RemU, n.Op == ir.Sqrt:
			count += divisionSteps * words
		case n.Type.IsFloat():
			count += words
		case n.Op.IsPure() && n.Op < ir.Within: // its lanes may be narrower than its type, and choices are cheap to look up anyway
			count++
		}
		return false
	})
	return count
}

// entryType is the narrowest that holds a value.
func (t *tabulator) entryType(v *ir.Node) ir.Type {
	narrow := v.Type
	for narrow.IsInt() && narrow > ir.I8 && t.ranges.Of(v).Bits() <= (narrow-1).Bits() {
		narrow--
	}
	return narrow
}

// fill returns the function that stores a step's value for each key, to the first buffer.
func (t *tabulator) fill(last *ir.Node) *ir.Func {
	needed := map[*ir.Node]bool{last: true}
	var steps []*ir.Node
	for _, step := range slices.Backward(t.steps) {
		if needed[step] {
			steps = append(steps, step)
			for _, v := range t.needs[step] {
				needed[stepOf(v)] = true
			}
		}
	}
	slices.Reverse(steps)
	r, key, v := opt.NewRewriter(), t.keys[last], valueOf(last)
	first, store := &ir.Node{Op: ir.Fence}, &ir.Node{Op: ir.Store}
	r.Replace = func(n *ir.Node) *ir.Node {
		switch x := r.Leaf(ir.Item, ir.I64, 0); n {
		case first:
			r.Bind(key, r.Resize(ir.SignExt, key.Type, r.Op(ir.Add, x, r.Int(ir.I64, t.leastKey(key)))))
			return x
		case store:
			return r.Store(0, x, r.Convert(ir.Trunc, t.entryType(v), r.Copy(v)))
		}
		return nil
	}
	return opt.Simplify(r.Rewrite(&ir.Func{Body: slices.Concat([]*ir.Node{first}, steps, []*ir.Node{store, {Op: ir.Return}})}))
}

// leastKey is that of a table's first entry. Bytes count from zero.
func (t *tabulator) leastKey(key *ir.Node) int64 {
	if key.Type == ir.I8 {
		return 0
	}
	return t.ranges.Of(key).Lo
}

// lookUp appends what takes a step's place. Steps with the same function share a table.
func (t *tabulator) lookUp(step *ir.Node, fill *ir.Func) *ir.Node {
	v, key := valueOf(step), t.keys[step]
	entry := t.entryType(v)
	buffer, known := t.fills[entry.String()+fill.String()]
	if !known {
		buffer = uint64(len(t.kernel.Buffers))
		t.fills[entry.String()+fill.String()], t.tables = buffer, append(t.tables, Table{buffer, fill})
		t.kernel.Buffers = append(slices.Clip(t.kernel.Buffers), ir.Buffer{Name: "table", ElemSize: entry.Size(), Space: ir.Local, Count: MaxTableEntries})
		fill.Body[len(fill.Body)-2].Imm = buffer
	}
	place := t.with(ir.Sub, key, t.leastKey(key))
	if key.Type != ir.I8 {
		place = t.Convert(ir.Trunc, ir.I8, place)
	}
	found := t.Load(entry, int(buffer), t.Convert(ir.ZeroExt, ir.I64, place))
	if !v.Type.IsInt() {
		return found
	}
	in := t.ranges.Of(v)
	if entry != v.Type {
		found = t.Convert(map[bool]ir.Op{true: ir.SignExt, false: ir.ZeroExt}[in.Lo < 0], v.Type, found)
	}
	return t.Op(ir.Within, found, t.Int(v.Type, in.Lo), t.Int(v.Type, in.Hi))
}
