package worker_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/spark/testjobs"
	"github.com/volley-hpc/volley/internal/spark/wire"
	"github.com/volley-hpc/volley/spark"
)

type (
	number   struct{ n int64 }
	division struct{ n, d *int64 }
	divided  struct{ quotient, remainder *int64 }
	keyed    struct {
		key int32
		n   *int64
	}
	tally struct {
		key        int32
		count, sum int64
	}
)

// maybe returns a number from 1 to 1000, or nil with the given chance.
func maybe(random *rand.Rand, chance float64) *int64 {
	if random.Float64() < chance {
		return nil
	}
	return new(1 + random.Int64N(1000))
}

func TestAKernelGivesTheSameRowsInAnyBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, nulls := range []float64{0, 0.01, 0.7, 1} {
		in, want := make([]division, 700), make([]divided, 700)
		for i := range in {
			if in[i] = (division{maybe(random, nulls), maybe(random, nulls)}); in[i].n != nil && in[i].d != nil {
				want[i] = divided{new(*in[i].n / *in[i].d), new(*in[i].n % *in[i].d)}
			}
		}
		for _, rows := range []int{1, 63, 700, 5000} {
			expect(t, fmt.Sprint("kernel=divide block_rows=", rows), want, in[:300], nil, in[300:])
		}
	}
}

func TestGroupsAreRightHoweverManyTheyAre(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for keys, rows := range map[int32]int{1: 500, 40: 5000, 1 << 17: 120_000} {
		in, totals := make([]keyed, rows), map[int32]tally{}
		for i := range in {
			in[i] = keyed{random.Int32N(keys), maybe(random, 0.05)}
			if key, n := in[i].key, in[i].n; n != nil {
				totals[key] = tally{key, totals[key].count + 1, totals[key].sum + *n}
			}
		}
		got, err := run[tally](t, "kernel=stats group_by=key block_rows=999", in[:100], in[100:])
		if err != nil || len(got) != len(totals) || slices.ContainsFunc(got, func(g tally) bool { return g != totals[g.key] }) {
			t.Errorf("%d keys: got %d groups, %v; want %d, with other totals", keys, len(got), err, len(totals))
		}
	}
}

func TestTotalsOfBlocksAreAddedInPairs(t *testing.T) {
	type value struct{ x float32 }
	const count = 1 << 12
	expect(t, "kernel=total block_rows=1", []float32{float32(0.1) * count}, slices.Repeat([]value{{0.1}}, count))
}

func TestTheFirstRowWinsATie(t *testing.T) {
	type best struct{ key, value, at int64 }
	low, high := new(int64(1)), new(int64(9))
	first, second := []keyed{{0, nil}, {1, low}, {0, low}, {1, high}, {1, high}}, []keyed{{1, high}, {0, nil}, {0, high}}
	expect(t, "kernel=greatest group_by=key block_rows=4", []best{{0, 9, 1<<33 + 2}, {1, 9, 3}}, first, second)
}

func TestUnsignedColumnsAreChecked(t *testing.T) {
	type wide struct {
		u8, u16, u32, u64 *int64
		z                 complex64
	}
	one := new(int64(1))
	type flipped struct {
		u8  *int16
		u64 *uint64
	}
	expect(t, "kernel=unsigned", []flipped{{}, {new(int16(254)), new(uint64(math.MaxUint64 - 1))}}, []wide{{one, one, one, nil, 0}, {one, one, one, one, 0}})
	refuse(t, "kernel=unsigned", "row 1: column u8: 256 does not fit uint8", wide{}, wide{new(int64(256)), one, one, one, 0})
	refuse(t, "kernel=unsigned", "column u64: -1 does not fit uint64", wide{one, one, one, new(int64(-1)), 0})
}

func TestAFaultNamesItsRow(t *testing.T) {
	one, zero := new(int64(1)), new(int64(0))
	want := fmt.Sprintf("kernels.go:%d: item (3, 0, 0): runtime error: integer divide by zero (in partition 0)", testjobs.QuotientLine)
	refuse(t, "kernel=divide block_rows=2", want, division{one, one}, division{one, one}, division{nil, zero}, division{one, zero})
}

func TestMistakesAreNamed(t *testing.T) {
	type floats struct{ X, Y float32 }
	refuse[floats](t, "", "kernel and function")
	refuse[floats](t, "kernel=saxpi", `no kernel "saxpi"`)
	refuse[floats](t, "kernel=shout", "write function 'shout'")
	refuse[floats](t, "function=saxpy", "registers no such function")
	refuse[floats](t, "kernel=saxpy", "option a is missing")
	refuse[floats](t, "kernel=saxpy b=1", "unknown option b; the options are a, block_rows, device")
	refuse[floats](t, "kernel=saxpy a=1 group_by=x", "unknown option group_by")
	refuse[floats](t, "kernel=saxpy a=1,5", `option a is "1,5", which is not a valid float32`)
	refuse[floats](t, "kernel=saxpy a=1e39", "out of range")
	refuse[floats](t, "kernel=saxpy a=1 block_rows=0", "block_rows")
	refuse[floats](t, "kernel=saxpy a=1 volley.block_rows=99999999999", "block_rows")
	refuse[floats](t, "kernel=saxpy a=1 device=abacus", "abacus")
	refuse[floats](t, "kernel=total group_by=z", "no column is named z; there are [X, Y]")
	refuse[floats](t, "kernel=total group_by=`x", "not a list of column names")
	refuse[floats](t, "kernel=total group_by=y,Y", "two columns of the result would be named Y")
	refuse[struct{ x float32 }](t, "kernel=saxpy a=1", "no column is named y")
	refuse[struct{ x, X float32 }](t, "kernel=total", "ambiguous")
	refuse[struct{ n int32 }](t, "kernel=stats", "column n is INT, but the slice n holds int64; cast the column to BIGINT")
	refuse[struct{ n, d, Quotient int64 }](t, "kernel=divide", "makes a column named quotient")
	refuse[number](t, "kernel=neighbour", "testjobs/kernels.go:")
	refuse[struct{ word int64 }](t, "function=shout", "column word: BIGINT does not fit string")
	refuse[number](t, "function=repeat copy=2", "unknown option copy")
	refuse[struct {
		x   float32
		key []int32
	}](t, "kernel=total group_by=key", "column key is ARRAY<INT>")
	refuse[struct {
		day spark.Date
		at  int64
	}](t, "kernel=delay by.days=1 by.start=2023-02-29", "option by.start")

	s := newSource[number](t, "kernel=stats")
	s.version = "0"
	if err := s.makePlan(); err == nil || !strings.Contains(err.Error(), "volley spark jar") {
		t.Errorf("got %v from a jar of another version", err)
	}
}

func TestFunctions(t *testing.T) {
	type text struct{ word *string }
	expect(t, "function=shout", []*string{new("A"), nil, new("")}, []text{{new("a")}, {}, {new("")}})
	refuse(t, "function=shout", "partition 0, row 1: asked to fail", text{}, text{new("error")})
	refuse(t, "function=shout", "panic: asked to panic\ngithub.com/volley-hpc/volley/internal/spark/testjobs.shout", text{new("panic")})

	type place struct{ part, row int64 }
	expect(t, "function=place block_rows=2", []place{{0, 0}, {1, 0}, {1, 1}, {1, 2}}, make([]number, 1), make([]number, 3))

	const copies = 120_000 // more than the output holds at once
	want := slices.Concat(slices.Repeat([]int64{1}, copies), slices.Repeat([]int64{2}, copies))
	expect(t, fmt.Sprint("function=repeat copies=", copies), want, []number{{1}, {2}})
	refuse(t, "function=repeat", "row 0: column n: a null does not fit int64; use *int64", division{})
	refuse(t, "function=twice", "only once", number{})

	type vector struct{ v *[]float32 }
	expect(t, "function=add", [][]float32{{111, 222}}, []vector{{&[]float32{1, 2}}, {}, {&[]float32{10, 20}}}, nil, []vector{{&[]float32{100, 200}}})
}

func TestManyKeysAreSentOnBeforeTheEnd(t *testing.T) {
	s := newSource[number](t, "kernel=stats group_by=n")
	s.must(s.makePlan())
	sent := 0
	distinct := func(yield func(number) bool) {
		for n := int64(0); sent == 0 && yield(number{n}); n++ {
			if n > 200_000 {
				t.Fatal("the worker is keeping every key")
			}
		}
	}
	_, err := s.step(wire.Request{Step: wire.StepRun}, s.plan.Feed, s.input.Fields, encoded(s.input, distinct), func([]byte) { sent++ })
	s.must(err)
}

func TestMemoryDoesNotGrowWithThePartition(t *testing.T) {
	const rows, margin = 1 << 18, 1 << 19
	for _, options := range []string{"kernel=divide", "kernel=stats", "function=harm", "function=repeat copies=1"} {
		s := newSource[struct{ n, d int64 }](t, options+" block_rows=4096")
		s.must(s.makePlan())
		var peaks [2]uint64 // of the live heap, in each half
		values := func(yield func(struct{ n, d int64 }) bool) {
			for i := int64(0); i < rows && yield(struct{ n, d int64 }{i, 1}); i++ {
				if i%(1<<16) == 60_000 {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					peaks[2*i/rows] = max(peaks[2*i/rows], stats.HeapAlloc)
				}
			}
		}
		_, err := s.step(wire.Request{Step: wire.StepRun}, s.plan.Feed, s.input.Fields, encoded(s.input, values), func([]byte) {})
		if s.must(err); peaks[1] > peaks[0]+margin {
			t.Errorf("%s: the heap grew from %d to %d bytes", options, peaks[0], peaks[1])
		}
	}
}
