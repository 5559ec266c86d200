package schedule

import (
	"fmt"
	"math/bits"
	"testing"
)

func ExamplePlanner_Row() {
	p := Planner{Layout: NewLayout([]Place{{Host: 0}, {Host: 1}, {Host: 0}, {Host: 1}})}
	fmt.Print(p.Row(Call{Op: AllReduce, Count: 4, Unit: 8}, 1))
	// Output:
	// dst[0:4] = src[0:4] + from 3
	// send dst[0:4] to 0
	// scratch[0:4] = from 0 + dst[0:4]
	// dst[0:4] = scratch[0:4]
	// send dst[0:4] to 3
}

func TestPeersAndScratchGrowAsTheLogarithmOfTheRanks(t *testing.T) {
	for _, machine := range []string{"one host", "a host each", "blocks"} {
		for _, n := range []int{64, 1000, 16384} {
			p, log := Planner{Layout: layoutOf(machine, n)}, bits.Len(uint(n))
			for _, op := range []Op{Barrier, Broadcast, Reduce, AllReduce, Scan} {
				for _, count := range []int{1, 1 << 18} {
					for _, rank := range []int{0, 1, n / 3, n / 2, n - 1} {
						row, peers := p.Row(Call{Op: op, Count: count, Unit: 8, Root: n / 3}, rank), map[int]bool{}
						for _, step := range row.Steps {
							peers[step.Peer] = true
						}
						if len(peers) > 5*log || row.Scratch > log*count {
							t.Errorf("%v of %d, %d ranks, %s: rank %d has %d peers and %d of scratch", op, count, n, machine, rank, len(peers), row.Scratch)
						}
					}
				}
			}
		}
	}
}

func TestABroadcastEntersEachPlaceOnce(t *testing.T) {
	const n, count = 50, 1 << 18
	for _, flat := range []bool{false, true} {
		p := Planner{Layout: layoutOf("scattered", n), Switches: Switches{NoHierarchy: flat}}
		for level := InHost; level < levels; level++ {
			crossed := 0
			for rank := range n {
				for _, step := range p.Row(Call{Op: Broadcast, Count: count, Unit: 8, Root: 17}, rank).Steps {
					if step.Kind == Send && p.Layout.Member(level, rank) != p.Layout.Member(level, step.Peer) {
						crossed += step.From.Len
					}
				}
			}
			if least := (p.Layout.Members(level) - 1) * count; (crossed == least) == flat {
				t.Errorf("level %d, flat %v: %d elements cross, and the least is %d", level, flat, crossed, least)
			}
		}
	}
}

func TestOnlyLongMessagesThatAreForwardedAreCut(t *testing.T) {
	pieces := func(ranks, bytes int, s Switches) int {
		p := Planner{Layout: layoutOf("a host each", ranks), Switches: s}
		n := 0
		for _, step := range p.Row(Call{Op: Broadcast, Count: bytes, Unit: 1}, 1).Steps {
			if step.Kind == Recv {
				n++
			}
		}
		return n
	}
	if short, oneHop, off := pieces(16, 8<<10, Switches{}), pieces(2, 16<<20, Switches{}), pieces(16, 16<<20, Switches{NoPipelining: true}); short*oneHop*off != 1 {
		t.Errorf("pieces: %d if short, %d for one hop, %d if switched off", short, oneHop, off)
	}
	if some, more := pieces(16, 1<<20, Switches{}), pieces(16, 16<<20, Switches{}); some < 4 || more < 3*some || more > 5*some {
		t.Errorf("1 MiB goes in %d pieces, and 16 MiB in %d", some, more)
	}
}
