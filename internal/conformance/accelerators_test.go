package conformance

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

// reference is the CPU, to whose bits the other devices are held.
func reference(t *testing.T) target {
	device, err := volley.Open("cpu")
	if err != nil || device.Name() == "go" {
		t.Skip("this CPU has no vector back end")
	}
	return target{t, device}
}

// The kernel has a signed overflow, narrow arithmetic, a long shift, operators whose
// precedence is not C's, structs with bools and padding, calls in order, and a goto into a loop.
func TestWhereCWouldDiffer(t *testing.T) {
	var in []mixed
	for _, wide := range []int{0, -1, 0xfedc, math.MaxInt, math.MinInt} {
		for _, small := range []uint8{0, 31, 33, 200} {
			in = append(in, mixed{len(in)%3 == 0, wide, small, [3]float32{2: float32(small)}})
		}
	}
	m, want := mixed{true, 0xfff1, 200, [3]float32{1: 2.5}}, make([]int, trapResults*len(in))
	loop(len(in), func(it volley.Item) { traps(it, m, in, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int, len(want))
		t.must(trapsKernel.Run(t.Context(), t.over(len(in)), m, in, got))
		checkSame(t, got, want, "results")
	})
}

func elementaryOn(t target) []float32 {
	in := slices.Concat(floatEdges[float32](), roughValues[float32](500))
	out := make([]float32, elementaryResults*len(in))
	t.must(elementaryKernel.Run(t.Context(), t.over(len(in)), in, out))
	return out
}

func TestFunctionsDivisionAndSubnormalsHaveTheSameBits(t *testing.T) {
	want := elementaryOn(reference(t))
	onCompiledDevices(t, func(t target) { checkSame(t, elementaryOn(t), want, "results") })
}

func TestManyScalars(t *testing.T) {
	var weights [9]sixteen
	for i := range int32(len(weights)) {
		weights[i] = sixteen{a: i, h: 100 * i, p: i - 2}
	}
	want := make([]int32, 70)
	loop(len(want), func(it volley.Item) { weigh(it, weights, want) })
	onEveryDevice(t, func(t target) {
		got := make([]int32, len(want))
		t.must(weighKernel.Run(t.Context(), t.over(len(got)), weights, got))
		checkSame(t, got, want, "sums")
	})
}

func TestLargeTotalsKeepToTheTree(t *testing.T) {
	cpu := reference(t)
	for _, size := range [][]int{{700, 3}, {1, 131, 1100}, {scaled(23_000_001, 30_001)}} {
		want, err := spectrumKernel.Run(t.Context(), cpu.over(size...))
		cpu.must(err)
		onCompiledDevices(t, func(t target) {
			got, err := spectrumKernel.Run(t.Context(), t.over(size...))
			t.must(err)
			checkSame(t, got[:], want[:], "size %v", size)
		})
	}
}

func TestCombiningCanReadAndFault(t *testing.T) {
	onEveryDevice(t, func(t target) {
		in := tabulate(1500, func(i int) int32 { return int32(i%2 + 3*(i/700%2)) })
		in[1234] = 2
		if got, err := highestKernel.Run(t.Context(), t.over(len(in)), in); err != nil || got != 2 {
			t.Errorf("got %d, %v, want 2", got, err)
		}
		in[900] = 5
		_, err := highestKernel.Run(t.Context(), t.over(len(in)), in)
		if _, ok := errors.AsType[*volley.Fault](err); !ok || !strings.Contains(err.Error(), "[5] with length 5") {
			t.Errorf("got %v, want a fault for index 5", err)
		}
	})
}

func TestFaultBetweenAnyTwoBarriers(t *testing.T) {
	const n = 32
	table, index := randomValues[int32](10, 100), tabulate(3*n, func(i int) int { return i % 10 })
	device, err := volley.Open("go")
	onGo, want := target{t, device}, make([]int32, n)
	onGo.must(err)
	onGo.must(relayKernel.Run(t.Context(), onGo.over(n), index, table, want))
	onCompiledDevices(t, func(t target) {
		for _, bad := range []int{3 * 8, 3*11 + 1, 3*31 + 1, 3*20 + 2} {
			wrong := slices.Clone(index)
			wrong[bad] = -bad
			got, ok := errors.AsType[*volley.Fault](relayKernel.Run(t.Context(), t.over(n), wrong, table, make([]int32, n)))
			expected, _ := errors.AsType[*volley.Fault](relayKernel.Run(t.Context(), onGo.over(n), wrong, table, make([]int32, n)))
			if !ok || got.Item != expected.Item || got.Line != expected.Line || !strings.Contains(got.Message, expected.Message) {
				t.Errorf("got %v, want %v", got, expected)
			}
		}
		got := make([]int32, n)
		t.must(relayKernel.Run(t.Context(), t.over(n), index, table, got))
		checkSame(t, got, want, "after the faults")
	})
}

func TestFirstOfManyFaultsIsReported(t *testing.T) {
	const n, first = 3000, 2077
	divisors := tabulate(n, func(i int) int32 { return int32(min(max(first-i, 0), 1)) })
	onCompiledDevices(t, func(t target) {
		for _, rounds := range []int{1, 1 << 18, math.MaxInt} {
			want := goPanicOf(func() { dawdle(t.over(n).Item(first), rounds, divisors, make([]uint32, n)) })
			err := dawdleKernel.Run(t.Context(), t.over(n), rounds, divisors, make([]uint32, n))
			checkFault(t, err, "dawdle", volley.Index{X: first}, want)
		}
	})
}

func TestStridedIndexesThatWrapInAGroup(t *testing.T) {
	in := randomValues[int32](128*2, 1000)
	want := tabulate(len(in), func(at int) int32 {
		group := in[at/64*64:][:64]
		own := slices.Concat(group, tabulate(64, func(i int) int32 { return -group[i] }), make([]int32, 128))
		return own[at*3%64] + own[uint8(at%64*5+70)]
	})
	onEveryDevice(t, func(t target) {
		got := make([]int32, len(in))
		t.must(stirKernel.Run(t.Context(), t.over(128, 1, 2), in, got))
		checkSame(t, got, want, "results")
	})
}
