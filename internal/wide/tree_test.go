package wide

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func uniform(n int, link Link) Costs { return NewCosts(n, func(_, _ int) Link { return link }) }

func randomCosts(n int, random *rand.Rand) Costs {
	return NewCosts(n, func(_, _ int) Link { return Link{0.01 * random.Float64(), 1e-7 * random.Float64()} })
}

func ends(t Tree) (pairs [][2]int) {
	for _, e := range t {
		pairs = append(pairs, [2]int{e.From, e.To})
	}
	return pairs
}

func TestShapesOnEqualLinks(t *testing.T) {
	c := uniform(4, Link{0.01, 8e-8})
	for name, test := range map[string]struct {
		planner Planner
		bytes   int
		want    [][2]int
	}{
		"binomial":                          {Binomial, 8, [][2]int{{0, 2}, {0, 1}, {2, 3}}},
		"FEF forgets that the root is busy": {FEF, 4 << 20, [][2]int{{0, 1}, {0, 2}, {0, 3}}},
		"ECEF is flat for a short message":  {ECEF, 8, [][2]int{{0, 1}, {0, 2}, {0, 3}}},
		"ECEF doubles for a long one":       {ECEF, 4 << 20, [][2]int{{0, 1}, {0, 2}, {1, 3}}},
		"the load tree is a chain":          {LoadTree(32 << 10), 4 << 20, [][2]int{{0, 1}, {1, 2}, {2, 3}}},
	} {
		if got := ends(test.planner(c, 0, test.bytes, nil)); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestEveryPlannerSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 33; n++ {
		for i, planner := range []Planner{Binomial, FEF, ECEF, LoadTree(1000)} {
			if root := random.IntN(n); !planner(randomCosts(n, random), root, 1<<20, nil).spans(n, root) {
				t.Errorf("planner %d does not span %d nodes from %d", i, n, root)
			}
		}
	}
}

func TestTheSecondTreeSharesNoLinkWithAChain(t *testing.T) {
	for n := 4; n <= 12; n++ {
		plan := TTCC(uniform(n, Link{0.001, 8e-8}), 0, 16<<20, 32<<10)
		first := plan.Trees[First].parents(n)
		for _, e := range plan.Trees[Second] {
			if overlap(first, e.From, e.To) > 0 {
				t.Errorf("%d nodes: %v and %v share a link", n, ends(plan.Trees[First]), ends(plan.Trees[Second]))
			}
		}
	}
}

func TestAssembleRefusesWhatIsNoPlan(t *testing.T) {
	good := Tree{{From: 0, To: 1}, {From: 1, To: 2}}
	for name, tree := range map[string]Tree{
		"a cycle":       {{From: 0, To: 1}, {From: 1, To: 0}},
		"out of order":  {{From: 1, To: 2}, {From: 0, To: 1}},
		"out of range":  {{From: 0, To: 1}, {From: 1, To: 3}},
		"too short":     {{From: 0, To: 1}},
		"not a latency": {{From: 0, To: 1}, {From: 1, To: 2, Link: Link{Latency: math.NaN()}}},
	} {
		if _, err := Assemble(0, 10, 5, [2]Tree{good, tree}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	if _, err := Assemble(0, MaxChunks+1, 1, [2]Tree{good, good}); err == nil {
		t.Error("too many chunks were accepted")
	}
	if plan, err := Assemble(0, 11, 5, [2]Tree{good, good}); err != nil || plan.Chunks() != 3 || plan.Size(2) != 1 {
		t.Errorf("got %+v, %v", plan, err)
	}
}

func TestASlowSiteMovesToTheEndOfTheChainAndBack(t *testing.T) {
	usual := Link{0.01, 8e-8}
	o := NewOutlook(uniform(3, usual))
	chain := func(when string, want ...[2]int) {
		t.Helper()
		if got := ends(TTCC(o.Costs(), 0, 4<<20, 32<<10).Trees[First]); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", when, got, want)
		}
	}
	slow := func(now float64) {
		for _, pair := range [][2]int{{0, 1}, {1, 2}, {2, 1}} {
			o.Observe(now, Edge{pair[0], pair[1], Link{PerByte: 10 * usual.PerByte}})
		}
	}
	slow(1)
	chain("when slow", [2]int{0, 2}, [2]int{2, 1})
	o.Observe(2, Edge{2, 1, Link{PerByte: usual.PerByte}})
	chain("after one of its links has recovered", [2]int{0, 1}, [2]int{1, 2})
	slow(3)
	o.Expire(3)
	chain("while the news is fresh", [2]int{0, 2}, [2]int{2, 1})
	o.Expire(4)
	chain("when it is old", [2]int{0, 1}, [2]int{1, 2})
}
