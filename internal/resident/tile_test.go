package resident

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/trace"
)

// traced returns the events of a function that leaves nothing running.
func traced(run func()) (events []trace.Event) {
	defer func(on bool) { trace.On = on }(trace.On)
	defer trace.Divert(func(e trace.Event) { events = append(events, e) })()
	trace.On = true
	run()
	return events
}

// chain runs a backlog of random launches over one large range, and describes every outcome.
func chain(t *testing.T, q *volley.Queue, seed uint64) (outcomes []string, contents [][]int32) {
	random := rand.New(rand.NewPCG(seed, 0))
	r := []volley.Range{volley.Over(1_100_003), volley.Over(1001, 1100), volley.Over(101, 99, 111)}[seed%3]
	n := r.Size().X * r.Size().Y * r.Size().Z
	all := []*volley.Array[int32]{volley.ArrayOf(numbers(n + 1)), volley.NewArray[int32](n + 1), volley.NewArray[int32](n + 1)}
	part := func(i, shift int) *volley.Array[int32] { return all[i].Slice(shift, shift+n) }
	var waits []func() string
	check(all[0].Update(t.Context(), func([]int32) error {
		from := 0
		for range 14 {
			to := (from + 1 + random.IntN(2)) % 3
			x, y := part(from, random.IntN(8)/7), part(to, 0)
			var event volley.Event
			switch choice := random.IntN(12); {
			case choice < 2 || r.Size().Z > 1 && choice < 6:
				total := rootsKernel.Enqueue(q, r, x)
				waits = append(waits, func() string { return fmt.Sprint(total.Wait(t.Context())) })
				continue
			case r.Size().Y > 1:
				event = blendKernel.Enqueue(q, r, int32(choice/11+int(seed%2))-2, x, y)
			case choice < 8:
				event = axpyKernel.Enqueue(q, r, 3, x, y)
			case choice == 8:
				event = rotateKernel.Enqueue(q, r, x, y)
			default:
				event = divideKernel.Enqueue(q, r, int32(choice+int(seed%2))-12, x, y)
			}
			from, waits = to, append(waits, func() string { return fmt.Sprint(event.Wait(t.Context())) })
		}
		return nil
	}))
	for _, wait := range waits {
		outcomes = append(outcomes, wait())
	}
	for i := range 3 {
		elements := make([]int32, n)
		outcomes, contents = append(outcomes, fmt.Sprint(part(i, 0).Read(t.Context(), elements))), append(contents, elements)
	}
	return outcomes, contents
}

func TestTilingChangesNeitherResultsNorFailures(t *testing.T) {
	needVectorCode(t)
	defer func(size func() int64) { place.CacheSize = size }(place.CacheSize)
	place.CacheSize = func() int64 { return 0 }
	together := 0
	for seed := range uint64(*sequences / 5) {
		host := cpu.Device{ISA: cpu.Best().ISA, MaxThreads: 1 + int(seed/6%2)}
		wantOutcomes, want := chain(t, volley.NewQueue(host, volley.InOrder()), seed)
		events := traced(func() {
			outcomes, contents := chain(t, volley.NewQueue(host), seed)
			equal(t, outcomes, wantOutcomes)
			for i := range want {
				equal(t, contents[i], want[i])
			}
		})
		together += len(events) - len(slices.CompactFunc(events, func(a, b trace.Event) bool { return a.Start.Equal(b.Start) }))
	}
	if together < *sequences/5 {
		t.Errorf("only %d launches ran with another", together)
	}
}
