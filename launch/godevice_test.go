package launch

import (
	"context"
	"errors"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/cpu"
)

func TestMain(m *testing.M) {
	runtime.GOMAXPROCS(5)
	os.Exit(m.Run())
}

const thisPackage = "example.com/kernels"

type noArgs struct{}

// plain describes a kernel that has only its Go function.
func plain[R any](body Body[noArgs, R], result string, lanes int) *Kernel[noArgs, R] {
	return &Kernel[noArgs, R]{Body: body, Compiled: Compiled{Name: "k", Package: thisPackage, Dir: Here(), Result: result, Lanes: lanes}}
}

func each(item func(volley.Item)) *Kernel[noArgs, None] {
	return plain(Each(func(it volley.Item, _ *noArgs) None { item(it); return None{} }), "", 0)
}

func onGo(r volley.Range, threads int) *volley.Range {
	return new(r.On(cpu.Device{ISA: Go, MaxThreads: threads}))
}

func TestItemsKnowTheirPlace(t *testing.T) {
	var runs [3][40][700]int
	k := each(func(it volley.Item) {
		if it.Size() == (volley.Index{X: 700, Y: 40, Z: 3}) {
			runs[it.Z-9][it.Y-2][it.X+5]++
		}
	})
	if _, err := k.Run(t.Context(), onGo(volley.Over(700, 40, 3).From(-5, 2, 9), 5), &noArgs{}); err != nil {
		t.Fatal(err)
	}
	for z := range runs {
		for y, row := range runs[z] {
			if !slices.Equal(row[:], slices.Repeat([]int{1}, len(row))) {
				t.Fatalf("row %d of plane %d: %v", y, z, row)
			}
		}
	}
}

// mix is neither associative nor commutative, so a total is a hash of its tree.
func mix(a, b uint64) uint64 { return (a*0x9e3779b97f4a7c15 ^ a>>29 + b) * 0xbf58476d1ce4e5b9 }

// tree follows the description in package abi step by step. Nil is the identity.
func tree(values []uint64, width, lanes int) uint64 {
	combine := func(a, b *uint64) *uint64 {
		if a == nil {
			return b
		} else if b == nil {
			return a
		}
		return new(mix(*a, *b))
	}
	inPairs := func(totals []*uint64) *uint64 {
		for len(totals) > 1 {
			var next []*uint64
			for pair := range slices.Chunk(totals, 2) {
				next = append(next, combine(pair[0], append(pair, nil)[1]))
			}
			totals = next
		}
		return totals[0]
	}
	var rows []*uint64
	for row := range slices.Chunk(values, width) {
		var blocks []*uint64
		for block := range slices.Chunk(row, abi.BlockSize(width, lanes)) {
			totals := make([]*uint64, lanes)
			for i := range block {
				totals[i%lanes] = combine(totals[i%lanes], &block[i])
			}
			for n := lanes; n > 1; n /= 2 {
				for j := range n / 2 {
					totals[j] = combine(totals[j], totals[j+n/2])
				}
			}
			blocks = append(blocks, totals[0])
		}
		rows = append(rows, inPairs(blocks))
	}
	return *inPairs(rows)
}

func TestTheGoDeviceFollowsTheTree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		limits := [][3]int{{40, 1, 1}, {30000, 1, 1}, {2000, 5, 2}, {20, 600, 2}}[random.IntN(4)]
		w, h, d := 1+random.IntN(limits[0]), 1+random.IntN(limits[1]), 1+random.IntN(limits[2])
		lanes, values := 8<<random.IntN(3), make([]uint64, w*h*d)
		for i := range values {
			values[i] = random.Uint64()
		}
		item := func(it volley.Item, _ *noArgs) uint64 { return values[it.X-3+w*(it.Y+h*it.Z)] }
		got, err := plain(ReduceFunc(item, mix), "uint64", lanes).Run(t.Context(), onGo(volley.Over(w, h, d).From(3), 1+random.IntN(5)), &noArgs{})
		if want := tree(values, w, lanes); err != nil || got != want {
			t.Fatalf("%d by %d by %d with %d lanes: got %x, %v, want %x", w, h, d, lanes, got, err, want)
		}
	}
}

func TestTheFirstBestItemWins(t *testing.T) {
	nan := math.NaN()
	for _, test := range []struct {
		values   []float64
		min, max int
	}{
		{[]float64{3, 1, 5, 1, 5, 2}, 1, 2},
		{[]float64{0, 0, 0, math.Copysign(0, -1), 0, 0}, 0, 0},
		{[]float64{3, 1, 5, nan, 9, nan}, 3, 3},
	} {
		item := func(it volley.Item, _ *noArgs) float64 { return test.values[it.X-10+2*(it.Z-30)] }
		for i, body := range []Body[noArgs, volley.Best[float64]]{ArgMin(item), ArgMax(item)} {
			rank := []int{test.min, test.max}[i]
			got, err := plain(body, "float64", 0).Run(t.Context(), onGo(volley.Over(2, 1, 3).From(10, 20, 30), 2), &noArgs{})
			want := volley.Index{X: 10 + rank%2, Y: 20, Z: 30 + rank/2}
			if err != nil || got.At != want || math.Float64bits(got.Value) != math.Float64bits(test.values[rank]) {
				t.Errorf("%v: got %+v, %v, want item %v", test.values, got, err, want)
			}
		}
	}
}

func TestSumsAddFieldByField(t *testing.T) {
	type total struct {
		a uint8
		b [2]struct{ c float32 }
		d complex128
		e int
	}
	one := total{200, [2]struct{ c float32 }{{1}, {2}}, 3i, -4}
	body := Sum(func(volley.Item, *noArgs) total { return one }, AddFields[total]())
	got := plain(body, "struct{a uint8; b [2]struct{c float32}; d complex128; e int}", 8).Call(100, &noArgs{})
	if want := (total{200 * 100 % 256, [2]struct{ c float32 }{{100}, {200}}, 300i, -400}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPanicsBecomeFaults(t *testing.T) {
	three, zero := make([]int, 3), 0
	_, _, first, _ := runtime.Caller(0)
	tests := []struct {
		item func()
		want string
	}{
		{func() { three[zero-1]++ }, "runtime error: index out of range [-1] with length 3"},
		{func() { three[zero+3]++ }, "runtime error: index out of range [3] with length 3"},
		{func() { three[0] /= zero }, "runtime error: integer divide by zero"},
		{func() { three[0] <<= zero - 1 }, "runtime error: negative shift amount"},
		{func() { panic("100% wrong") }, "100% wrong"},
		{func() { *[]*int{nil}[zero] = 1 }, "runtime error: invalid memory address or nil pointer dereference"},
	}
	for i, test := range tests {
		k := each(func(it volley.Item) {
			if it.X == 4321 && it.Y == 2 {
				test.item()
			}
		})
		_, err := k.Run(t.Context(), onGo(volley.Over(5000, 3), 5), &noArgs{})
		want := volley.Fault{Kernel: "k", File: thisPackage + "/godevice_test.go", Line: first + 5 + i, Item: volley.Index{X: 4321, Y: 2}, Message: test.want}
		if fault, ok := errors.AsType[*volley.Fault](err); !ok || *fault != want || !strings.HasSuffix(err.Error(), test.want) {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
}

func TestAFaultInAnotherPackageNamesItsImportPath(t *testing.T) {
	k := each(func(volley.Item) { color.RGBAModel.Convert(nil) })
	_, err := k.Run(t.Context(), onGo(volley.Over(1), 1), &noArgs{})
	if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.File != "image/color/color.go" {
		t.Errorf("got %v", err)
	}
	frame := runtime.Frame{Function: "example.com/a.b/yaml%2ev3.(*T[...]).f", File: "/somewhere/x.go"}
	if got := (source{}).file(frame); got != "example.com/a.b/yaml.v3/x.go" {
		t.Errorf("got %s", got)
	}
}

func TestTheGoDeviceCancelsBetweenItems(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var late atomic.Int64
	k := each(func(volley.Item) {
		cancel()
		late.Add(1)
	})
	_, err := k.Run(ctx, onGo(volley.Over(1<<30, 1<<30), 5), &noArgs{})
	if !errors.Is(err, context.Canceled) || late.Load() > 5 {
		t.Errorf("error %v after %d items", err, late.Load())
	}
}

func TestNeighboursNeverShareARelayGoroutine(t *testing.T) {
	for _, step := range [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {-1, 1, 0}, {2, 0, 0}} {
		for i := 1; i < 30; i++ {
			if goroutineOf(i, 2*i, 3) == goroutineOf(i+step[0], 2*i+step[1], 3+step[2]) {
				t.Fatalf("items %v apart share a goroutine", step)
			}
		}
	}
}
