package refine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// Limits on the members of a pack.
const minPack, maxPack = 8, 64

// maxOrders limits the packs of one model. A loop that shuffles its values could lead to one for each of their orders.
const maxOrders = 8

// A pack is alike nodes of one item, as an unrolled loop leaves them, which can be the lanes of one vector.
type pack struct {
	members []*ir.Node
	// model is a typical member. Folding may have removed the operation from a few others.
	model *ir.Node
	// sources are the packs of the model's [opt.Sources]. An access has none for its index.
	sources []*pack
}

func (p *pack) shared() bool {
	return !slices.ContainsFunc(p.members, func(n *ir.Node) bool { return n != p.model })
}

func isPlainWrite(n *ir.Node) bool { return n.Op == ir.Store || n.Op == ir.Accumulate }

// A place is where a node stands.
type place struct {
	body  []*ir.Node
	index int
}

type packer struct {
	*round
	breaks map[*ir.Node][]*ir.Node
	places map[*ir.Node]place
	spots  map[*ir.Node]spot
}

func (r *round) newPacker() packer {
	p := packer{r, ir.Breaks(r.Func.Body), map[*ir.Node]place{}, map[*ir.Node]spot{}}
	p.eachBody(func(body []*ir.Node) {
		for i, n := range body {
			if p.places[n] = (place{body, i}); n.Op.IsAccess() {
				p.spots[n] = r.spotOf(n)
			}
		}
	})
	return p
}

func (p packer) eachBody(visit func([]*ir.Node)) {
	visit(p.Func.Body)
	ir.Walk(p.Func.Body, func(n *ir.Node) {
		visit(n.Body)
		visit(n.Else)
	})
}

// seeds lists the runs of writes to neighbouring elements, and of a loop's results that it updates alike.
func (p packer) seeds() (runs [][]*ir.Node) {
	split := func(nodes []*ir.Node, continues func(a, b *ir.Node) bool) {
		for first, end := 0, 1; first < len(nodes); end++ {
			if end == len(nodes) || !continues(nodes[end-1], nodes[end]) {
				runs, first = append(runs, nodes[first:end]), end
			}
		}
	}
	p.eachBody(func(body []*ir.Node) {
		stores := slices.DeleteFunc(slices.Clone(body), func(n *ir.Node) bool { return !isPlainWrite(n) })
		slices.SortStableFunc(stores, func(a, b *ir.Node) int {
			s, t := p.spots[a], p.spots[b]
			return cmp.Or(cmp.Compare(s.buffer, t.buffer), cmp.Compare(s.base, t.base), cmp.Compare(s.offset, t.offset))
		})
		split(stores, p.adjoin)
		if len(body) > 0 && ir.Last(body).Op == ir.Continue && len(p.breaks[ir.Last(body).Target]) > 0 {
			split(ir.Last(body).Target.Results, func(a, b *ir.Node) bool { return a.Type == b.Type && p.update(a) == p.update(b) })
		}
	})
	return runs
}

// update returns the operation that last changes a loop's result.
func (p packer) update(result *ir.Node) ir.Op {
	n := opt.Sources(result, p.breaks)[0]
	if n.Op == ir.Param {
		n = ir.Last(opt.Sources(n, p.breaks))
	}
	return n.Op
}

// adjoin reports whether access b is the like of a, to the element after it, in the same body.
func (p packer) adjoin(a, b *ir.Node) bool {
	next := p.spots[a]
	next.offset += int64(next.typ.Size())
	return p.spots[b] == next && a.Op == b.Op && a.Combine == b.Combine && p.places[a].body[0] == p.places[b].body[0]
}

// A packing is packs of one length, listed by their models.
type packing struct {
	packs map[*ir.Node][]*pack
	all   []*pack
}

func (p packing) lanes() int { return len(p.all[0].members) }

// best returns the packing that takes in the most nodes. It is empty if there is none.
func (p packer) best() (best packing) {
	runs, tried, most := p.seeds(), map[int]bool{}, 0
	for _, run := range runs {
		lanes := len(run)
		for lanes > maxPack && lanes%2 == 0 {
			lanes /= 2
		}
		if lanes < minPack || lanes > maxPack || tried[lanes] {
			continue
		}
		tried[lanes] = true
		if found := p.grow(runs, lanes); len(found.all)*lanes > most {
			best, most = found, len(found.all)*lanes
		}
	}
	return best
}

// grow packs each seed of so many lanes whose sources can all be packed.
func (p packer) grow(runs [][]*ir.Node, lanes int) packing {
	found := packing{packs: map[*ir.Node][]*pack{}}
	for _, run := range runs {
		for seed := range slices.Chunk(run, lanes) {
			if trial := (packing{maps.Clone(found.packs), found.all}); len(seed) == lanes && p.pack(seed, &trial) != nil {
				found = trial
			}
		}
	}
	return found
}

// pack adds the pack of some nodes and of all their sources. If it returns nil, the packing is spoilt.
func (p packer) pack(members []*ir.Node, to *packing) *pack {
	model := members[len(members)/2]
	for _, known := range to.packs[model] {
		if slices.Equal(known.members, members) {
			return known
		}
	}
	made := &pack{members: members, model: model}
	to.packs[model], to.all = append(slices.Clip(to.packs[model]), made), append(to.all, made)
	if made.shared() {
		return made
	}
	if len(to.packs[model]) > maxOrders {
		return nil
	}
	columns, alike := p.sourcesOf(made)
	for _, column := range columns {
		source := p.pack(column, to)
		if made.sources = append(made.sources, source); source == nil {
			return nil
		}
	}
	if !alike {
		return nil
	}
	return made
}

// sourcesOf returns the members of a pack's sources, if its own are alike.
func (p packer) sourcesOf(made *pack) (columns [][]*ir.Node, alike bool) {
	model := made.model
	for lane, n := range made.members {
		sources := opt.Sources(n, p.breaks)
		switch {
		case n.Type != model.Type:
			return nil, false
		case model.Op.IsPure():
			sources = p.argumentsLike(model, n)
			alike = sources != nil
		case n.Op != model.Op:
			return nil, false
		case n.Op.IsAccess():
			sources, alike = sources[1:], lane == 0 || p.adjoin(made.members[lane-1], n)
		case n.Op == ir.Const:
			alike = n.Type.IsInt() && (n.Imm == progression(made, lane) || isDoubling(made))
		default:
			alike = n.Target != nil && n.Target == model.Target
		}
		if !alike {
			return nil, false
		}
		if lane == 0 {
			columns = make([][]*ir.Node, len(sources))
		}
		for i, source := range sources {
			columns[i] = append(columns[i], source)
		}
	}
	return columns, true
}

// argumentsLike returns those from which the model's operation gives n, or nil.
func (p packer) argumentsLike(model, n *ir.Node) []*ir.Node {
	likeness := func(a, b *ir.Node) int {
		return cmp.Or(map[bool]int{true: 3}[a == b], map[bool]int{true: 1}[a.Op == b.Op])
	}
	by := ir.Last(model.Args)
	switch x, y := model.Args[0], by; {
	case n.Op == model.Op && n.Op.Commutes() && likeness(x, n.Args[1])+likeness(y, n.Args[0]) > likeness(x, n.Args[0])+likeness(y, n.Args[1]):
		return []*ir.Node{n.Args[1], n.Args[0]}
	case n.Op == model.Op:
		return n.Args
	case by.Op != ir.Const || !n.Type.IsInt():
	case model.Op == ir.Add, model.Op == ir.Shr, model.Op == ir.ShrU:
		return []*ir.Node{n, p.Int(n.Type, 0)}
	case model.Op == ir.Mul:
		return []*ir.Node{n, p.Int(n.Type, 1)}
	case model.Op == ir.And && by.Imm&(by.Imm+1) == 0 && p.ranges.Of(n).Within(opt.Interval{Hi: by.Int()}):
		return []*ir.Node{n, by}
	}
	return nil
}

// progression continues a pack's first two constants, by equal steps.
func progression(constants *pack, lane int) uint64 {
	first := constants.members[0]
	return ir.Canonical(first.Type, first.Imm+uint64(lane)*(constants.members[1].Imm-first.Imm))
}

// isDoubling reports whether each of a pack's constants is twice the one before.
func isDoubling(constants *pack) bool {
	first := constants.members[0]
	for lane, n := range constants.members {
		if n.Imm != ir.Canonical(n.Type, first.Imm<<lane) {
			return false
		}
	}
	return true
}

// last returns the member of a pack of accesses that comes last, where the vector's is made.
func (p packer) last(accesses *pack) *ir.Node {
	return slices.MaxFunc(accesses.members, func(a, b *ir.Node) int { return p.places[a].index - p.places[b].index })
}

// mayWait reports whether each packed access can wait for the last of its pack, given what s guesses.
func (p packer) mayWait(found packing, s *separation) bool {
	storedAt := map[*ir.Node]int{}
	accesses := slices.DeleteFunc(slices.Clone(found.all), func(a *pack) bool { return !a.model.Op.IsAccess() || a.shared() })
	for _, a := range accesses {
		for _, n := range a.members {
			if n.Op.IsWrite() {
				storedAt[n] = p.places[p.last(a)].index
			}
		}
	}
	for _, a := range accesses {
		end := p.places[p.last(a)].index
		for _, n := range a.members {
			passed := p.places[n].body[p.places[n].index:end]
			if ir.Escapes(passed) || ir.Contains(passed, func(other *ir.Node) bool {
				staysBehind := n.Op == ir.Load && (other.Op == ir.Load || p.places[other].body[0] == p.places[n].body[0] && storedAt[other] > end)
				return other.Op.IsAccess() && other != n && !staysBehind && !s.apart(p.spots[n], p.spots[other])
			}) {
				return false
			}
		}
	}
	return true
}
