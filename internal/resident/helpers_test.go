package resident

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/enginetest"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/testdevices"
	"github.com/volley-hpc/volley/launch"
)

// named returns the devices that the environment asks for, which replace the usual ones.
func named() []volley.Device {
	if os.Getenv(testdevices.Variable) == "" {
		return nil
	}
	return testdevices.All()
}

const plenty = 1 << 30

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func join(members ...volley.Device) volley.Device { return must(place.Join(members...)) }

func distributed() *enginetest.Engine {
	e := enginetest.New("distributed", plenty)
	e.Traits.Distributed = true
	return e
}

// devices returns one of each kind.
func devices() []volley.Device {
	if all := named(); all != nil {
		return all
	}
	a, b := enginetest.New("a", plenty), enginetest.New("b", plenty)
	return []volley.Device{cpu.Best(), must(volley.Open("go")), a, join(cpu.Best(), a), join(a, b, cpu.Best()), must(volley.Open("cpu+go"))}
}

// onEveryDevice leaves out those that run the Go function of the given kernels.
func onEveryDevice(t *testing.T, test func(*testing.T, *volley.Queue), compiled ...string) {
	for _, d := range devices() {
		if !slices.ContainsFunc(compiled, func(kernel string) bool { return runsGo(d, kernel) }) {
			t.Run(d.Name(), func(t *testing.T) { test(t, volley.NewQueue(d)) })
		}
	}
}

// numbers returns n of them, with no pattern that a cut could hide behind.
func numbers(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(uint32(i+1) * 2654435761 >> 9)
	}
	return values
}

func read[T any](a *volley.Array[T]) []T {
	elements := make([]T, a.Len())
	check(a.Read(context.Background(), elements))
	return elements
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	if !slices.Equal(got, want) {
		i := 0
		for got[i] == want[i] {
			i++
		}
		t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want %q", err, phrase)
	}
}

func wantIs(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got error %v, want %v", err, target)
	}
}

func wantFault(t *testing.T, err error, kernel string) {
	t.Helper()
	if fault, ok := errors.AsType[*volley.Fault](err); !ok || fault.Kernel != kernel {
		t.Errorf("got error %v, want a fault in %s", err, kernel)
	}
}

// each is the loop that a launch must agree with.
func each(r volley.Range, item func(volley.Item)) {
	size, origin := r.Size(), r.Origin()
	for z := range size.Z {
		for y := range size.Y {
			for x := range size.X {
				item(r.Item(origin.X+x, origin.Y+y, origin.Z+z))
			}
		}
	}
}

func needVectorCode(t *testing.T) {
	if cpu.Best().ISA == driver.Go {
		t.Skip("this CPU has no vector code")
	}
}

func runsGo(d volley.Device, kernel string) bool {
	_, usesCPU := d.(*enginetest.Engine)
	return place.Of(d).RunsGo(must(must(launch.Find(kernel)).Kernel())) || usesCPU && cpu.Best().ISA == driver.Go
}
