package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// lengthwise returns k with a function whose lanes lie along a row of one item, such as a local array of sums, or else nil.
// Each pack of f becomes one value that follows the lane, and all else is the same in every lane.
func lengthwise(k *ir.Kernel, f *ir.Func) *ir.Kernel {
	if k.Reduction != nil || ir.Contains(f.Body, func(n *ir.Node) bool {
		return n.Op.ChangesMemory() && !isPlainWrite(n) || n.Op.IsAccess() && k.Buffers[n.Imm].Space != ir.Global
	}) {
		return nil
	}
	out := *k
	if f = apply(&out, f, (*round).joinPacks); out.Lanes == 0 {
		return nil
	}
	out.Func = apply(&out, f, (*round).mergeChecks, (*round).gatherPremises)
	return &out
}

// joinPacks sets the kernel's Lanes, if it finds packs.
func (r *round) joinPacks() {
	p, s := r.newPacker(), r.newSeparation()
	found := p.best()
	if len(found.all) == 0 || !p.mayWait(found, &s) {
		return
	}
	j := joiner{packer: p, vectors: map[*pack]*ir.Node{}, accesses: map[*ir.Node][]*ir.Node{}, unplaced: map[*ir.Node]bool{}}
	r.kernel.Lanes, r.changed = found.lanes(), true
	j.lane = j.loose(ir.Within, ir.I64, r.Leaf(ir.Item, ir.I64, ir.LaneAxis), r.Int(ir.I64, 0), r.Int(ir.I64, int64(found.lanes()-1)))
	stored := map[*ir.Node]bool{}
	for _, each := range found.all {
		j.vector(each)
		for _, n := range each.members {
			stored[n] = isPlainWrite(n)
		}
	}
	r.rebuild(func(n *ir.Node, _ bool) bool {
		for _, access := range j.accesses[n] {
			r.Append(j.placeArguments(access))
		}
		return !stored[j.placeArguments(n)]
	})
	j.unpackResults(found)
	s.guessApart()
}

type joiner struct {
	packer
	lane     *ir.Node
	vectors  map[*pack]*ir.Node
	accesses map[*ir.Node][]*ir.Node // those of vectors, by the node that they go before
	unplaced map[*ir.Node]bool       // pure nodes in no body, which are copied to wherever they are used
}

func (j joiner) loose(op ir.Op, t ir.Type, args ...*ir.Node) *ir.Node {
	n := j.New(op, t, args...)
	j.unplaced[n] = true
	return n
}

func (j joiner) placeArguments(n *ir.Node) *ir.Node {
	copies := map[*ir.Node]*ir.Node{}
	for i, arg := range n.Args {
		n.Args[i] = j.again(arg, func(n *ir.Node) bool { return !j.unplaced[n] }, copies)
	}
	return n
}

// vector returns the node that stands for a pack.
func (j joiner) vector(p *pack) *ir.Node {
	model, v := p.model, j.vectors[p]
	if j.Pos = model.Pos; v != nil {
		return v
	}
	switch owner := model.Target; {
	case p.shared():
		v = model
	case model.Op == ir.Const:
		v = j.constants(p)
	case model.Op == ir.Param:
		j.vectors[p] = j.AddLoopParam(owner, model) // its sources may lead back here
		v = j.vectors[p]
		next := ir.Last(owner.Body)
		next.Args = append(next.Args, v)
		start, later := j.vector(p.sources[0]), j.vector(p.sources[1])
		owner.Args[v.Imm], next.Args[v.Imm] = start, later
	case model.Op == ir.Result:
		j.vectors[p] = j.AddResult(owner, model.Type)
		v = j.vectors[p]
		for _, exit := range j.breaks[owner] {
			exit.Args = append(exit.Args, v)
		}
		for i, exit := range j.breaks[owner] {
			passed := j.vector(p.sources[i])
			exit.Args[v.Imm] = passed
		}
	default:
		v = j.operation(p)
	}
	j.vectors[p] = v
	return v
}

// operation is vector for a pure operation or an access.
func (j joiner) operation(p *pack) *ir.Node {
	v := j.New(p.model.Op, p.model.Type)
	j.vectors[p], j.unplaced[v] = v, v.Op.IsPure()
	if v.Op.IsAccess() {
		v.Imm, v.Combine, v.Args = p.model.Imm, p.model.Combine, []*ir.Node{j.loose(ir.Add, ir.I64, p.members[0].Args[0], j.lane)}
		j.accesses[j.last(p)] = append(j.accesses[j.last(p)], v)
	}
	for _, source := range p.sources {
		v.Args = append(v.Args, j.vector(source))
	}
	return v
}

func (j joiner) constants(p *pack) *ir.Node {
	first, lane := p.members[0], j.lane
	if first.Type != ir.I64 {
		lane = j.loose(ir.Trunc, first.Type, lane)
	}
	if isDoubling(p) {
		return j.loose(ir.Shl, first.Type, first, lane)
	}
	return j.loose(ir.Add, first.Type, j.loose(ir.Mul, first.Type, lane, j.Const(first.Type, p.members[1].Imm-first.Imm)), first)
}

// unpackResults passes what a loop leaves in lanes to any scalar code that needs it, through a Local buffer.
func (j joiner) unpackResults(found packing) {
	const wordBytes = 8
	buffer, words := len(j.kernel.Buffers), 0
	indexes, stores := map[*ir.Node]int64{}, map[*ir.Node][]*ir.Node{}
	for _, p := range found.all {
		if model := p.model; model.Op == ir.Result && model.Target.Op == ir.Loop && model.Type != ir.Bool && !p.shared() {
			first := int64(words * wordBytes / model.Type.Size())
			for lane, n := range p.members {
				indexes[n] = first + int64(lane)
			}
			store := j.New(ir.Store, ir.Void, j.loose(ir.Add, ir.I64, j.lane, j.Int(ir.I64, first)), j.vectors[p])
			store.Imm, stores[model.Target], words = uint64(buffer), append(stores[model.Target], store), words+maxPack
		}
	}
	j.kernel.Buffers = append(slices.Clip(j.kernel.Buffers), ir.Buffer{Name: "lanes", ElemSize: wordBytes, Space: ir.Local, Count: words})
	j.rebuild(func(n *ir.Node, _ bool) bool {
		for i, arg := range n.Args {
			if index, inLanes := indexes[arg]; inLanes {
				n.Args[i] = j.Load(arg.Type, buffer, j.Int(ir.I64, index))
			}
		}
		j.Append(n)
		for _, store := range stores[n] {
			j.Append(j.placeArguments(store))
		}
		return false
	})
	opt.Prune(j.Func)
	if !ir.Contains(j.Func.Body, func(n *ir.Node) bool { return n.Op == ir.Load && n.Imm == uint64(buffer) }) {
		j.rebuild(func(n *ir.Node, _ bool) bool { return n.Op != ir.Store || n.Imm != uint64(buffer) })
	}
}
