package schedule

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var rotated = flag.Int("rotated", 0, "also prove the exchanges by rotation among this many ranks; 16384 takes minutes")

var exchanges = []struct {
	name string
	op   Op
	use  Algorithms
}{
	{"Bruck", AllToAll, Algorithms{AllToAll: BruckAllToAll}},
	{"direct", AllToAll, Algorithms{AllToAll: DirectAllToAll}},
	{"direct", AllGather, Algorithms{AllGather: DirectAllGather}},
	{"ring", AllGather, Algorithms{AllGather: RingAllGather}},
	{"ring", AllReduce, Algorithms{AllReduce: RingAllReduce}},
}

// withBlocks returns a call that has so many elements for each of n ranks.
func withBlocks(op Op, each, n int) Call {
	if op == AllReduce {
		each *= n
	}
	return Call{Op: op, Count: each, Unit: 8}
}

func TestRotationProvesExchanges(t *testing.T) {
	sizes := []int{1, 2, 7, 100}
	if *rotated > 0 {
		sizes = append(sizes, *rotated)
	}
	for _, n := range sizes {
		for _, a := range exchanges {
			t.Run(fmt.Sprint(n, " ", a.op, " ", a.name), func(t *testing.T) {
				p, c := using(a.use, "one host", n), withBlocks(a.op, 3, n)
				var rows [2]Row // rank 0's, and the latest
				err := CheckByRotation(c, n, func(rank int) Row {
					row := &rows[min(rank, 1)]
					*row = p.rowIn(row.Steps, c, rank)
					return *row
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// A fault that all ranks share must get the verdict of Check. One on a single rank must break the symmetry.
func TestRotationAgreesWithCheckOnBrokenTables(t *testing.T) {
	const n = 6
	for _, a := range exchanges {
		p, c := using(a.use, "one host", n), withBlocks(a.op, 2, n)
		for i := range p.Row(c, 0).Steps {
			for name, spoil := range spoilers(i, n) {
				everywhere := func(rank int) Row { return spoil(p.Row(c, rank)) }
				whole, byRotation := Check(slices.Repeat([]Call{c}, n), everywhere), CheckByRotation(c, n, everywhere)
				if (whole == nil) != (byRotation == nil) {
					t.Errorf("%v, %s, step %d %s: Check gives %v, but rotation %v", a.op, a.name, i, name, whole, byRotation)
				}
				onOne := func(rank int) Row {
					if rank == n-1 {
						return everywhere(rank)
					}
					return p.Row(c, rank)
				}
				if !slices.Equal(onOne(n-1).Steps, p.Row(c, n-1).Steps) && CheckByRotation(c, n, onOne) == nil {
					t.Errorf("%v, %s: passes with step %d %s on one rank", a.op, a.name, i, name)
				}
			}
		}
	}
}

// Each rank sums all the terms, but starts with its own.
func TestRotationFindsThatRanksCombineInDifferentOrders(t *testing.T) {
	const n = 3
	c := withBlocks(AllReduce, 1, n)
	row := func(rank int) Row {
		b := &Builder{Call: &c, Rank: rank}
		for i := range n {
			block := (rank + i) % n
			dst, src := Span{Dst, block, 1}, Span{Src, block, 1}
			b.Copy(dst, src)
			for d := 1; d < n; d++ {
				b.Contribute((rank+d)%n, Span{Src, (block + d) % n, 1})
				b.Merge((rank+n-d)%n, dst, dst, false)
			}
		}
		return b.Row()
	}
	for _, err := range []error{Check(slices.Repeat([]Call{c}, n), row), CheckByRotation(c, n, row)} {
		if !strings.Contains(fmt.Sprint(err), "different orders") {
			t.Errorf("got %v", err)
		}
	}
}

// spoilers returns ways to change step i of a row.
func spoilers(i, ranks int) map[string]func(Row) Row {
	return map[string]func(Row) Row{
		"dropped": func(r Row) Row { return Row{slices.Delete(r.Steps, i, i+1), r.Scratch} },
		"fenced":  func(r Row) Row { return Row{slices.Insert(r.Steps, i, Step{Kind: Fence}), r.Scratch} },
		"moved to the end": func(r Row) Row {
			return Row{slices.Concat(r.Steps[:i], r.Steps[i+1:], r.Steps[i:i+1]), r.Scratch}
		},
		"given the next one's source": func(r Row) Row {
			if next := r.Steps[(i+1)%len(r.Steps)]; next.From.Len == r.Steps[i].From.Len {
				r.Steps[i].From = next.From
			}
			return r
		},
		"given its terms the other way round": func(r Row) Row {
			if s := &r.Steps[i]; s.Kind == Merge {
				s.PeerFirst = !s.PeerFirst
			}
			return r
		},
		"given the next peer": func(r Row) Row {
			if s := &r.Steps[i]; s.Kind == Send || s.Receives() {
				s.Peer = (s.Peer + 1) % ranks
			}
			return r
		},
	}
}
