package workload

import (
	"math"
	"testing"
)

func TestCheckHoldsToTheTolerance(t *testing.T) {
	w := Workload{small: instance{checksum: -1000}, large: instance{checksum: 5}, tolerance: 1e-3}
	for _, c := range []struct {
		size     Size
		checksum float64
		ok       bool
	}{
		{Small, -1000.5, true},
		{Small, -1002, false},
		{Small, 1000, false},
		{Small, math.NaN(), false},
		{Small, math.Inf(-1), false},
		{Large, 5, true},
		{Large, -1000, false},
	} {
		if err := w.Check(c.size, c.checksum); (err == nil) != c.ok {
			t.Errorf("Check(%s, %v) = %v, want success %v", c.size, c.checksum, err, c.ok)
		}
	}
}

func TestLineKeepsEveryBitOfTheChecksum(t *testing.T) {
	want := Result{Seconds: 1.25e-6, Checksum: -673.48231589794159}
	got, err := ParseLine(want.Line(All[0], Small, "go") + "\n")
	if got != want || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, line := range []string{"", "vadd\tsmall\tgo\t0.1", "vadd\tsmall\tgo\tfast\t0"} {
		if _, err := ParseLine(line); err == nil {
			t.Errorf("ParseLine(%q) succeeded", line)
		}
	}
}
