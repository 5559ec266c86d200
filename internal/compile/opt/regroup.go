package opt

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Regroup returns a copy of f in which weighted integer sums of loaded values, as
// in filters, multiply less. Neighbouring elements are summed first, and their
// common factor taken out, so that the rows of a separable filter become one
// expression that a gang's rows can share. Terms of equal weight are added before
// they are scaled.
func Regroup(f *ir.Func) *ir.Func {
	g := regrouper{Rewriter: NewRewriter(), uses: ir.Uses(f.Body), steps: map[*ir.Node]func() *ir.Node{}}
	g.search(f.Body)
	if len(g.steps) == 0 {
		return f
	}
	g.Replace = func(n *ir.Node) *ir.Node {
		if step := g.steps[n]; step != nil {
			return step()
		}
		return nil
	}
	f = g.Rewrite(f)
	Prune(f)
	return f
}

// Limits on a sum that is worth regrouping. Each weight keeps a register busy.
const (
	minWeightedTerms = 3
	maxWeights       = 8
)

type regrouper struct {
	*Rewriter
	uses  map[*ir.Node]int
	steps map[*ir.Node]func() *ir.Node
}

// A summand is a value, its weight, and the node of the sum that takes it in.
type summand struct {
	value, at *ir.Node
	weight    int64
}

func (g *regrouper) search(body []*ir.Node) {
	here := map[*ir.Node]bool{}
	for _, n := range body {
		here[n] = true
	}
	for _, n := range slices.Backward(body) {
		g.search(n.Body)
		g.search(n.Else)
		if here[n] && isSum(n) {
			g.plan(n, g.summands(n, 1, here))
		}
	}
}

func isSum(n *ir.Node) bool { return n.Type.IsInt() && (n.Op == ir.Add || n.Op == ir.Sub) }

// summands takes a sum apart, and removes its nodes from here.
func (g *regrouper) summands(sum *ir.Node, weight int64, here map[*ir.Node]bool) (all []summand) {
	delete(here, sum)
	for i, arg := range sum.Args {
		s := summand{arg, sum, weight}
		if i == 1 && sum.Op == ir.Sub {
			s.weight = -weight
		}
		if arg.Op == ir.Mul && arg.Args[1].Op == ir.Const {
			s.value, s.weight = arg.Args[0], s.weight*arg.Args[1].Int()
		}
		if here[s.value] && isSum(s.value) && g.uses[arg] == 1 && g.uses[s.value] == 1 {
			all = append(all, g.summands(s.value, s.weight, here)...)
		} else {
			all = append(all, s)
		}
	}
	return all
}

// neighbourhood names the elements next to the one that a value was loaded from, or is nil.
func neighbourhood(n *ir.Node) *ir.Node {
	if n.Op == ir.SignExt || n.Op == ir.ZeroExt {
		n = n.Args[0]
	}
	if n.Op != ir.Load {
		return nil
	}
	base, _ := ir.SplitOffset(n.Args[0])
	return base
}

// plan arranges for each run of neighbours to be summed where its last one was
// taken in, so that no value has to wait long.
func (g *regrouper) plan(root *ir.Node, all []summand) {
	weights, weighted := map[int64]bool{}, 0
	for _, s := range all {
		if s.weight == 0 || s.weight != int64(int32(s.weight)) {
			return
		}
		if weights[max(s.weight, -s.weight)] = true; neighbourhood(s.value) != nil && s.weight != 1 {
			weighted++
		}
	}
	if weighted < minWeightedTerms || len(weights) > maxWeights {
		return
	}
	slices.SortStableFunc(all, func(a, b summand) int { return cmp.Compare(a.at.ID, b.at.ID) })
	runsAt := map[*ir.Node][][]summand{}
	for len(all) > 0 {
		length := 1
		for length < len(all) && neighbourhood(all[0].value) != nil && neighbourhood(all[length].value) == neighbourhood(all[0].value) {
			length++
		}
		runsAt[all[length-1].at], all = append(runsAt[all[length-1].at], all[:length]), all[length:]
	}
	runsAt[root] = append(runsAt[root], nil)
	var total weightedSum
	for at, runs := range runsAt {
		g.steps[at] = func() *ir.Node {
			for _, run := range runs {
				total = g.addRun(total, run)
			}
			if at != root {
				return g.Int(at.Type, 0) // nothing will need it
			}
			return g.finish(total)
		}
	}
}

// A weightedSum holds, for each weight, the sum of the new values that have it.
type weightedSum []summand

func (g *regrouper) add(sum weightedSum, value *ir.Node, weight int64) weightedSum {
	for i, s := range sum {
		if op, ok := map[int64]ir.Op{-weight: ir.Sub, weight: ir.Add}[s.weight]; ok {
			sum[i].value = g.Op(op, s.value, value)
			return sum
		}
	}
	return append(sum, summand{value: value, weight: weight})
}

func (g *regrouper) addRun(total weightedSum, run []summand) weightedSum {
	if len(run) == 0 {
		return total
	}
	factor := run[0].weight
	for _, s := range run {
		for rest := s.weight; rest != 0; {
			factor, rest = rest, factor%rest
		}
	}
	if (factor < 0) != (run[0].weight < 0) {
		factor = -factor
	}
	var sum weightedSum
	for _, s := range run {
		sum = g.add(sum, g.Copy(s.value), s.weight/factor)
	}
	return g.add(total, g.finish(sum), factor)
}

func (g *regrouper) finish(sum weightedSum) *ir.Node {
	t := sum[0].value.Type
	total := g.Int(t, 0)
	for _, s := range sum {
		if s.weight < 0 {
			total = g.Op(ir.Sub, total, g.Op(ir.Mul, s.value, g.Int(t, -s.weight)))
		} else {
			total = g.Op(ir.Add, total, g.Op(ir.Mul, s.value, g.Int(t, s.weight)))
		}
	}
	return total
}
