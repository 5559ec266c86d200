package wide

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// play delivers each link's traffic in order, but the links in any order and at any pace.
// A transfer that is withdrawn may or may not arrive. It returns the number of chunks that did.
func play(t *testing.T, plan *Plan, policy Policy, random *rand.Rand, pace float64) (arrivals int) {
	t.Helper()
	n := plan.Nodes()
	nodes, wires := make([]*Node, n), make([][]Action, n*n)
	act := func(from int) {
		for _, a := range nodes[from].Actions() {
			wire := &wires[from*n+a.Peer]
			switch {
			case a.Verb == Send && !nodes[from].Holds(a.Chunk):
				t.Fatalf("node %d sends chunk %d, which it lacks", from, a.Chunk)
			case a.Verb != Withdraw:
				*wire = append(*wire, a)
			case random.IntN(2) == 0:
				*wire = slices.DeleteFunc(*wire, func(b Action) bool { return b == Action{Send, a.Peer, a.Chunk} })
			}
		}
	}
	for i := range nodes {
		nodes[i] = NewNode(plan, i, policy)
		nodes[i].Start(0)
	}
	for chunk := range plan.Chunks() {
		nodes[plan.Root].Arrive(0, None, chunk)
	}
	act(plan.Root)
	for now := 0.0; slices.ContainsFunc(wires, func(w []Action) bool { return len(w) > 0 }); {
		w := random.IntN(n * n)
		if len(wires[w]) == 0 {
			continue
		}
		now += pace * random.ExpFloat64()
		a, from := wires[w][0], w/n
		if wires[w] = wires[w][1:]; a.Verb == Send {
			arrivals++
			nodes[from].Sent(a.Peer)
			nodes[a.Peer].Arrive(now, from, a.Chunk)
		} else {
			nodes[a.Peer].Hear(now, from, a.Verb, a.Chunk)
		}
		for i, node := range nodes {
			if now >= node.Alarm() {
				node.Tick(now)
			}
			act(i)
		}
	}
	for i, node := range nodes {
		if !node.Retired() || node.Ready() != plan.Bytes {
			t.Fatalf("node %d of %d is stuck with %d of %d bytes; trees %v", i, n, node.Ready(), plan.Bytes, plan.Trees)
		}
	}
	return arrivals
}

func TestEveryNodeRetiresWhateverTheOrderOfEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	extra := 0
	for i := range 1000 {
		n, chunk := 2+random.IntN(6), 64<<10
		plan := TTCC(randomCosts(n, random), random.IntN(n), []int{0, chunk, random.IntN(30 * chunk)}[i%3], chunk)
		policy, once := []Policy{Prompt, Patient}[i%2], (n-1)*plan.Chunks()
		if got := play(t, plan, policy, random, 0); got != once {
			t.Fatalf("with no node late, %d chunks arrived, want %d", got, once)
		}
		extra += play(t, plan, policy, random, 0.02*random.Float64()) - once
	}
	if extra == 0 {
		t.Error("the second tree never raced the first")
	}
}
