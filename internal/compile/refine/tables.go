package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A costly function of a number with few values, such as a curve of a pixel's level, is computed once for each value, and then looked up.
const (
	// minLookups is how many a plane must make to repay its tables. A loop whose ends follow the data is taken to make assumedTrips.
	minLookups, assumedTrips = MaxTableEntries, 32
	// maxTableBytes keeps an entry's tables within the first cache.
	maxTableBytes = 16 << 10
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
	Kernel *ir.Kernel
	Func   *ir.Func
	Tables []Table
	// Needed returns whether a launch must fill the tables. In any other, Func only retries.
	Needed *ir.Func
}

// Tabulate makes the tables that the fast function of k gains by, which may be none.
func Tabulate(k *ir.Kernel, fast *ir.Func) Tabulated {
	out := Tabulated{Kernel: new(*k), Func: fast}
	if !k.OfGroups {
		out.Func = apply(out.Kernel, fast, func(r *round) { out.Tables, out.Needed = r.tabulate() })
	}
	return out
}

// worthTables appends whether a launch runs a step often enough.
func (r *round) worthTables(loops []*ir.Node) *ir.Node {
	lookups := r.Int(ir.I64, 1)
	times := func(count *ir.Node) {
		lookups = r.with(ir.Min, r.Op(ir.Mul, lookups, r.with(ir.MinU, count, minLookups)), minLookups)
	}
	times(r.Leaf(ir.Size, ir.I64, 0))
	times(r.Leaf(ir.Size, ir.I64, 1))
	for _, loop := range loops {
		if c, plain := ir.Stepping(loop); plain && c.Param.Type == ir.I64 && r.inputs.Of(c.Start)|r.inputs.Of(c.Limit) == 0 {
			times(r.Op(ir.Sub, r.afresh(c.Limit), r.afresh(c.Start)))
		} else {
			times(r.Int(ir.I64, assumedTrips))
		}
	}
	return r.with(ir.Eq, lookups, minLookups)
}

// A tabulator works on steps: pure nodes, and constructs that only compute.
type tabulator struct {
	*round
	steps []*ir.Node // in order, but for those within others
	// keys has the number that each step follows from, with what the launch fixes. It is nil if there is only the latter.
	keys    map[*ir.Node]*ir.Node
	needs   map[*ir.Node][]*ir.Node // the values that a step takes
	uses    map[*ir.Node]int
	tables  []Table
	bytes   int               // that they take
	buffers map[string]uint64 // by the text of their functions
}

func (r *round) tabulate() (_ []Table, needed *ir.Func) {
	t := tabulator{round: r, keys: map[*ir.Node]*ir.Node{}, needs: map[*ir.Node][]*ir.Node{}, uses: ir.Uses(r.Func.Body), buffers: map[string]uint64{}}
	t.findSteps(r.Func.Body)
	around := map[*ir.Node][]*ir.Node{} // the loops; where there are any, little time goes outside them
	ir.Walk(r.Func.Body, func(loop *ir.Node) {
		if loop.Op == ir.Loop {
			ir.Walk(loop.Body, func(n *ir.Node) { around[n] = append(around[n], loop) })
		}
	})
	var deepest []*ir.Node
	buffers, settled, spared, bytes := map[*ir.Node]uint64{}, map[*ir.Node]bool{}, map[*ir.Node]bool{}, opt.NewBytewise()
	for _, step := range slices.Backward(t.steps) {
		v := valueOf(step)
		if t.keys[step] == nil || settled[step] || v == nil || v.Type == ir.Bool || len(around) > 0 && around[step] == nil {
			continue
		}
		worth := wordLookupSteps * max(t.entryType(v).Size()/4, 1)
		if t.entryType(v) == ir.I8 {
			worth = byteLookupSteps
		}
		if own := t.ownSteps(step); stepsIn(own) >= worth {
			found := false
			if t.entryType(v) != ir.I8 || bytes.Key(v) != t.keys[step] { // or else the vectoriser has it as a constant
				buffers[step], found = t.tableOf(step)
			}
			if found && len(around[step]) > len(deepest) {
				deepest = around[step]
			}
			for _, n := range own {
				settled[n], spared[n] = true, found
			}
			if !found {
				delete(buffers, step)
			}
		}
	}
	if len(buffers) == 0 {
		return nil, nil
	}
	needed = &ir.Func{Body: r.Builder.Body(func() { r.Exit(ir.Return, nil, r.worthTables(deepest)) })}
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if buffer, has := buffers[n]; has {
			r.same[valueOf(n)] = t.lookUp(n, buffer)
		}
		return !spared[n]
	})
	r.guessAtStart(func() *ir.Node { return r.afresh(needed.Returned()[0]) })
	return t.tables, opt.Simplify(needed)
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

// tableOf returns the buffer of a step's table, if there is room for it. Steps with the same function share one.
func (t *tabulator) tableOf(step *ir.Node) (buffer uint64, ok bool) {
	entry := t.entryType(valueOf(step))
	text := entry.String() + t.fill(step, 0).String()
	if buffer, ok = t.buffers[text]; ok || t.bytes+MaxTableEntries*entry.Size() > maxTableBytes {
		return buffer, ok
	}
	buffer = uint64(len(t.kernel.Buffers))
	t.buffers[text], t.tables, t.bytes = buffer, append(t.tables, Table{buffer, t.fill(step, buffer)}), t.bytes+MaxTableEntries*entry.Size()
	t.kernel.Buffers = append(slices.Clip(t.kernel.Buffers), ir.Buffer{Name: "table", ElemSize: entry.Size(), Space: ir.Local, Count: MaxTableEntries})
	return buffer, true
}

// fill returns the function that stores a step's value for each key.
func (t *tabulator) fill(last *ir.Node, buffer uint64) *ir.Func {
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
	first, store := &ir.Node{Op: ir.Fence}, &ir.Node{Op: ir.Store} // they only mark where Replace adds code
	r.Replace = func(n *ir.Node) *ir.Node {
		switch x := r.Leaf(ir.Item, ir.I64, 0); n {
		case first:
			r.Bind(key, r.Resize(ir.SignExt, key.Type, r.Op(ir.Add, x, r.Int(ir.I64, t.leastKey(key)))))
			return x
		case store:
			return r.Store(int(buffer), x, r.Convert(ir.Trunc, t.entryType(v), r.Copy(v)))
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

// lookUp appends what takes a step's place.
func (t *tabulator) lookUp(step *ir.Node, buffer uint64) *ir.Node {
	v, key := valueOf(step), t.keys[step]
	entry := t.entryType(v)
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
