package problem

import (
	"math"
	"testing"
)

func TestEveryNumberIsHeldToTheTolerance(t *testing.T) {
	type pair struct{ A, B [2]float32 }
	nan := float32(math.NaN())
	for name, c := range map[string]struct {
		got, want Arg
		tolerance float64
		message   string
	}{
		"equal":           {Out([]int32{1, 2}), Out([]int32{1, 2}), 0, ""},
		"exact":           {Out([]int32{1, -2}), Out([]int32{1, 2}), 0, "number 1 is -2, want 2"},
		"near bytes":      {Out([]uint8{9, 11}), Out([]uint8{10, 10}), 1, ""},
		"bytes wrap":      {Out([]uint8{255}), Out([]uint8{0}), 1, "number 0 is 255, want 0"},
		"low bit":         {Out([]uint64{1<<63 + 1}), Out([]uint64{1 << 63}), 0, "number 0 is 9223372036854775809, want 9223372036854775808"},
		"relative":        {Out([]float64{1000.5, 0.0005}), Out([]float64{1000, 0}), 1e-3, ""},
		"NaN":             {Out([]float32{nan}), Out([]float32{1}), 1, "number 0 is NaN, want 1"},
		"bools":           {Out([]bool{true, false}), Out([]bool{true, true}), 1, "number 1 is false, want true"},
		"a struct's last": {Out([]pair{{B: [2]float32{0, 3}}}), Out([]pair{{}}), 1e-3, "number 3 is 3, want 0"},
	} {
		message := ""
		if err := c.got.Within(c.tolerance).compare(c.want.memory); err != nil {
			message = err.Error()
		}
		if message != c.message {
			t.Errorf("%s: got %q, want %q", name, message, c.message)
		}
	}
}
