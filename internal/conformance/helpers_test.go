package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
	"github.com/volley-hpc/volley/internal/testdevices"
)

// pastFourGangs is a length beyond four of the widest gang.
const pastFourGangs = 4*64 + 2

func vectorDevices() []volley.Device {
	return slices.DeleteFunc(testdevices.Compiled(), func(d volley.Device) bool { return !testdevices.IsBuiltIn(d) })
}

// A target is one device within a test.
type target struct {
	*testing.T
	device volley.Device
}

func onEveryDevice(t *testing.T, test func(target)) { onDevices(t, testdevices.All(), test) }

// onCompiledDevices leaves out the go device, which makes Go's choices and not Volley's.
func onCompiledDevices(t *testing.T, test func(target)) { onDevices(t, testdevices.Compiled(), test) }

func onVectorDevices(t *testing.T, test func(target)) { onDevices(t, vectorDevices(), test) }

func onDevices(t *testing.T, devices []volley.Device, test func(target)) {
	if len(devices) == 0 {
		t.Skip("this CPU has no vector back end")
	}
	for _, device := range devices {
		t.Run(device.Name(), func(t *testing.T) { test(target{t, device}) })
	}
}

func (t target) over(size ...int) volley.Range { return volley.Over(size...).On(t.device) }

func (t target) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func atThreadCounts(t target, test func(target)) {
	if !testdevices.IsBuiltIn(t.device) {
		test(t)
		return
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		t.Run(fmt.Sprint(threads, " threads"), func(inner *testing.T) { test(target{inner, t.device}) })
	}
}

// scaled returns a size that suits the run: the light one is for emulators.
func scaled(full, light int) int {
	if testing.Short() {
		return light
	}
	return full
}

// huge returns v as an int, or skips the test where that has 32 bits.
func huge(t testing.TB, v int64) int {
	if strconv.IntSize < 64 {
		t.Skip("needs a 64-bit int")
	}
	return int(v)
}

// loop calls f for each item, as the loop that a launch stands for.
func loop(n int, f func(volley.Item)) {
	r := volley.Over(n)
	for x := range n {
		f(r.Item(x))
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// same is ==, except that NaNs are alike and the two zeros are not.
func same[T integer | float | int](a, b T) bool {
	x, y := float64(a), float64(b)
	return a == b && math.Signbit(x) == math.Signbit(y) || math.IsNaN(x) && math.IsNaN(y)
}

func checkSame[T integer | float | int](t testing.TB, got, want []T, format string, args ...any) {
	t.Helper()
	for i := range want {
		if !same(got[i], want[i]) {
			t.Fatalf("%s: %T element %d of %d is %v, want %v", fmt.Sprintf(format, args...), got, i, len(want), got[i], want[i])
		}
	}
}

func newRegion(t testing.TB, size int) *fenced.Region {
	t.Helper()
	if !fenced.Enforced {
		t.Skip("needs mmap")
	}
	region, err := fenced.New(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(region.Free)
	return region
}
