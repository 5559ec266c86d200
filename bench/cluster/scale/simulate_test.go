package main

import (
	"math"
	"testing"

	"github.com/volley-hpc/volley/launch"
)

// With nothing to compute, a step of the stencil on three nodes is a command, the middle
// node's two halos through one cable, and a report.
func TestAStepTakesWhatItsMessagesDo(t *testing.T) {
	const side, latency, perByte = 512, 50e-6, 8 / 10e9
	handle, err := launch.Find("diffuse")
	if err != nil {
		t.Fatal(err)
	}
	k, err := handle.Kernel()
	if err != nil {
		t.Fatal(err)
	}
	plan, err := problems(1, side)[2].steadyPlan(k, 3)
	if err != nil {
		t.Fatal(err)
	}
	want := 3*latency + 2*side*side*4*perByte
	if got := simulate(plan, nil, 0); math.Abs(got/want-1) > 0.03 {
		t.Errorf("a step takes %g s, want about %g", got, want)
	}
}
