package sim

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/schedule"
	"github.com/volley-hpc/volley/internal/wide"
)

var wan = wide.Link{Latency: 0.01, PerByte: 1e-7}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%s: got %.6g, want %.6g", what, got, want)
	}
}

func TestTransfersShareMaxMinFairly(t *testing.T) {
	g := NewGrid(3, 1, 1, wan)
	g.Uplinks[2] /= 10
	w := NewWorld(g)
	var fast, queued, slow float64
	w.Send(0, 1, 9e6, nil, func() { fast = w.Now() })
	dropped := w.Send(0, 1, 5e6, nil, func() { t.Error("an aborted transfer arrived") })
	w.Send(0, 1, 19e6, nil, func() { queued = w.Now() })
	w.Send(0, 2, 2e6, nil, func() { slow = w.Now() })
	w.At(1.5, func() { w.Abort(dropped) })
	w.Run()
	near(t, "beside a slow transfer, which leaves it nine tenths", fast, 1.01, 1e-9)
	near(t, "the slow transfer", slow, 2.01, 1e-9)
	near(t, "a transfer that ends alone", queued, 2+(19-4.5)/10+0.01, 1e-9)
	near(t, "the bytes", w.result(nil).Bytes, (9+4.5+19+2)*1e6, 1e-9)
}

func TestExactEstimatesGiveThePlannedTime(t *testing.T) {
	for seed := range uint64(20) {
		costs := RandomMesh(20, rand.New(rand.NewPCG(seed, 0)))
		for _, method := range []Method{Binomial, FEF, ECEF, TTCC} {
			plan := method.Plan(costs, 1<<20)
			near(t, method.Name, Broadcast(Mesh(costs), nil, plan, wide.Prompt).Time(), plan.Time(), 1e-6)
		}
	}
}

func TestCollectivesComeNearTheirBounds(t *testing.T) {
	const size = 4 << 20
	g := NewGrid(3, 3, 1, wan)
	g.Shuffle(rand.New(rand.NewPCG(1, 1)))
	for op, copies := range map[schedule.Op]float64{schedule.Broadcast: 1, schedule.Reduce: 1, schedule.AllReduce: 4.0 / 3} {
		near(t, "a long "+op.String(), g.Predict(schedule.Call{Op: op, Count: size / 8, Unit: 8}), 1.06*(copies*wan.Busy(size)+wan.Latency), 0.057)
		near(t, "a short "+op.String(), g.Predict(schedule.Call{Op: op, Count: 1, Unit: 8}), wan.Latency, 0.02)
	}
}

func TestAShortCallPaysTheMeasuredCostAtEachHop(t *testing.T) {
	const hop = 1e-3
	g := NewGrid(3, 3, 1, wan)
	g.Calibrate(hop)
	for op, hops := range map[schedule.Op]float64{schedule.Broadcast: 2, schedule.AllReduce: 3} {
		near(t, op.String(), g.Predict(schedule.Call{Op: op, Count: 1, Unit: 8}), wan.Latency+hops*hop, 0.01)
	}
}

func edges(results ...Result) map[[2]int]bool {
	used := map[[2]int]bool{}
	for _, r := range results {
		r.World.Traffic(func(from, to int, _ float64) { used[[2]int{from, to}] = true })
	}
	return used
}

func TestTablesHaveTheEdgesOfSplitTeamsWithoutTheirCost(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 200 {
		g := NewGrid(2+random.IntN(5), 1+random.IntN(6), 1+random.IntN(4), wan)
		g.Shuffle(random)
		c := schedule.Call{Op: schedule.Broadcast, Count: []int{8, 8, 8, 1 << 20}[i%4], Unit: 1, Root: random.IntN(g.Ranks())}
		byTable := Replay(g, g.Multilevel(c))
		between, inside := g.BySplitting(c)
		if got, want := edges(byTable), edges(between, inside); !maps.Equal(got, want) || len(got) != g.Ranks()-1 {
			t.Fatalf("grid %d: the table's edges are %v, and the teams' %v", i, got, want)
		}
		if c.Count == 8 && inside.Time() < 2*byTable.Time() {
			t.Errorf("grid %d: %.4f s by table, %.4f s by splitting", i, byTable.Time(), inside.Time())
		}
	}
}

func TestHierarchyWinsAt16384Ranks(t *testing.T) {
	g := NewGrid(4, 256, 16, wan)
	c := schedule.Call{Op: schedule.Broadcast, Count: 8, Unit: 1, Root: 9999}
	hierarchical := Replay(g, g.Multilevel(c))
	near(t, "the time", hierarchical.Time(), wan.Latency, 0.05)
	near(t, "the bytes", hierarchical.Bytes, 16383*(8+header), 1e-9)
	if flat := Replay(g, g.Flat(c)).Time(); flat < 1.9*hierarchical.Time() || math.IsInf(flat, 1) {
		t.Errorf("a binomial tree takes %v", flat)
	}
}

func TestADeadlockedTableNeverFinishes(t *testing.T) {
	finish := Replay(NewGrid(1, 2, 1, wan), Table{Unit: 1, Row: func(rank int) schedule.Row {
		return schedule.Row{Steps: []schedule.Step{{Kind: schedule.Recv, Peer: 1 - rank}, {Kind: schedule.Fence}, {Kind: schedule.Send, Peer: 1 - rank}}}
	}}).Finish
	if !math.IsInf(slices.Min(finish), 1) {
		t.Errorf("finished at %v", finish)
	}
}
