package resident

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/enginetest"
	"github.com/volley-hpc/volley/launch"
)

func TestTheTraceHasEveryLaunchAndTransfer(t *testing.T) {
	q, x := volley.NewQueue(enginetest.New("e", plenty)), volley.ArrayOf(numbers(10))
	var got []string
	for _, e := range traced(func() {
		axpyKernel.Enqueue(q, volley.Over(10), 1, x, x)
		wantFault(t, divideKernel.Run(t.Context(), volley.Over(3).On(must(volley.Open("go"))), 0, read(x), numbers(3)), "divide")
	}) {
		got = append(got, fmt.Sprintf("%s: %s %d %d %s", e.Lane, e.Name, e.Args.Items, e.Args.Bytes, e.Args.Error))
	}
	equal(t, got, []string{"host to e: transfer 0 40 ", "e: axpy 10 0 ", "e to host: transfer 0 40 ", "go: divide 3 0 runtime error: integer divide by zero"})
}

func TestKernelsAreFoundByName(t *testing.T) {
	h := must(launch.Find("resident.weigh"))
	if h != must(launch.Find("github.com/volley-hpc/volley/internal/resident.weigh")) || must(h.Kernel()).ID != h.ID {
		t.Errorf("the kernel's ID is %s", h.ID)
	}
	if p := h.Params[2]; len(h.Params) != 3 || p.Name != "dst" || p.Type != reflect.TypeFor[[]int32]() || p.Use != launch.Written|launch.ByX {
		t.Errorf("the parameters are %+v", h.Params)
	}
	bias, weights['z'] = 1, 20
	dst := make([]int32, 1)
	args := []reflect.Value{reflect.ValueOf("z"), reflect.ValueOf(&[2]int32{300}), reflect.ValueOf(dst)}
	must(h.Run(t.Context(), volley.Over(1), args))
	equal(t, dst, []int32{321})

	_, err := h.Run(t.Context(), volley.Over(1), args[:2])
	wantError(t, err, "takes 3 arguments")
	_, err = h.Run(t.Context(), volley.Over(1), []reflect.Value{args[0], args[1], args[0]})
	wantError(t, err, "dst must be a []int32")
	_, err = launch.Find("scale")
	wantError(t, err, "resident.scaleInt32")

	peak := must(launch.Find("peak"))
	best := func(origin int) reflect.Value {
		return must(peak.Run(t.Context(), volley.Over(2).From(origin), []reflect.Value{reflect.ValueOf([]int32{1, 5, 5, 2})}))
	}
	if got := peak.Combine(best(2), best(0)).Interface(); got != (volley.Best[int32]{Value: 5, At: volley.Index{X: 1}}) {
		t.Errorf("the best of two is %v", got)
	}
}

func TestSelectors(t *testing.T) {
	cpu := must(volley.Open("cpu"))
	for _, selector := range []string{"cpu+cpu", " cpu\r"} {
		if d := must(volley.Open(selector)); d != cpu {
			t.Errorf("%q is %v", selector, d)
		}
	}
	if d := must(volley.Open("cpu + go")); must(volley.Open(d.Name())).Name() != d.Name() {
		t.Errorf("%v does not open by its name", d)
	}
	for selector, reason := range map[string]string{"cpu+": "each side", "auto+cpu": "each side", "cpu+tpu": `no device "tpu"`, "cluster": "does not import"} {
		_, err := volley.Open(selector)
		wantError(t, err, reason)
	}
}
