package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/fields"
	"github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/untuned"
	"github.com/volley-hpc/volley/bench/workload"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cu"
	"github.com/volley-hpc/volley/internal/devtest"
	"github.com/volley-hpc/volley/internal/testdevices"
)

var accelerators = flag.Bool("accelerators", false, "check the workloads on PoCL and on the stand-in for CUDA")

func TestChecksumsOnEveryDevice(t *testing.T) {
	for _, device := range testdevices.All() {
		for _, w := range workload.All {
			t.Run(device.Name()+"/"+w.Name, func(t *testing.T) {
				if err := w.Verify(launches{t.Context(), device}, workload.Small); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestChecksumsByCallAndOnArrays(t *testing.T) {
	for _, w := range workload.All {
		if err := w.Verify(calls{}, workload.Small); err != nil && !errors.Is(err, problem.ErrNotApplicable) {
			t.Errorf("%s by Call: %v", w.Name, err)
		}
		arrays := newResident(t.Context(), volley.Default())
		if err := errors.Join(w.Verify(arrays, workload.Small), arrays.close()); err != nil {
			t.Errorf("%s on arrays: %v", w.Name, err)
		}
	}
}

func TestProblemsMatchTheirGoFunctions(t *testing.T) {
	ways := []problem.Way{problem.Run, problem.Call, problem.Enqueue}
	for _, p := range slices.Concat(fields.All, untuned.All) {
		t.Run(p.Name, func(t *testing.T) {
			trial, err := p.Prepare(t.Context(), workload.Small)
			if err != nil {
				t.Fatal(err)
			}
			for i, device := range testdevices.Compiled() {
				for _, way := range ways[:max(len(ways)-2*i, 1)] { // the first device tries them all
					if err := trial.Verify(t.Context(), device, way); err != nil && !errors.Is(err, problem.ErrNotApplicable) {
						t.Errorf("%s on %s: %v", way, device.Name(), err)
					}
				}
			}
		})
	}
}

func TestEachProblemHasItsOwnNameAndBothPeers(t *testing.T) {
	for _, p := range slices.Concat(fields.All, untuned.All) {
		if chosen, err := chooseBenchmarks([]string{p.Name}); len(chosen) != 1 {
			t.Errorf("%s names %d benchmarks (error %v)", p.Name, len(chosen), err)
		}
		for _, peer := range []string{"c", "ispc"} {
			path := "peers/src/fields/" + p.Field + "." + peer
			if !strings.Contains(string(devtest.Must(os.ReadFile(path))), "void "+p.Name+"(RANGE") {
				t.Errorf("%s has no function %s", path, p.Name)
			}
		}
	}
}

// Each checks Volley on resident arrays, and the hand-written peer.
func TestChecksumsOnAccelerators(t *testing.T) {
	for api, setup := range map[string]devtest.Setup{"opencl": devtest.PoCL, "cuda": devtest.CUDAStandIn} {
		t.Run(api, func(t *testing.T) {
			if !*accelerators && !devtest.IsChild(t) {
				t.Skip("give -accelerators; it builds every workload twice")
			}
			devtest.InChild(t, func(t *testing.T) {
				if err := devtest.Must(parsePlan([]string{"-size", "small", "-device", api})).run(t.Context()); err != nil {
					t.Error(err)
				}
			}, setup)
		})
	}
}

func TestTheCUDAPeerCompiles(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		if _, err := cu.Compile(driver.Source{Text: string(devtest.Must(os.ReadFile("peers/src/kernels.cu")))}, 90); err != nil {
			t.Error(err)
		}
	}, devtest.NVRTC)
}

func TestGoPeerIsAlwaysThere(t *testing.T) {
	t.Setenv("VOLLEY_PEERS", t.TempDir())
	p, err := parsePlan([]string{"-size", "small", "vadd", "fork"})
	if err != nil || !slices.Equal(p.peers, []string{goPeer}) {
		t.Fatalf("peers are %v (error %v), want only %s", p.peers, err, goPeer)
	}
	if err := p.run(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	t.Setenv("VOLLEY_PEERS", t.TempDir())
	for args, want := range map[string]string{
		"-size huge":           "small, large",
		"-peers go,rust":       `unknown peer "rust"`,
		"-peers ispc":          "bench/peers/install",
		"-peers cuda":          "give -device cuda",
		"-device abacus":       "abacus",
		"-via post":            "run, call, enqueue",
		"-chart a.bmp":         ".svg, .png or .pdf",
		"-via call -device go": "VOLLEY_DEVICE",
		"-rounds 0":            "at least 1",
		"vadd sort":            `unknown workload "sort"`,
	} {
		if _, err := parsePlan(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v does not say %q", args, err, want)
		}
	}
}

func TestFailuresGetNoTime(t *testing.T) {
	outcomes := map[string]error{"broken": errors.New("crashed"), "unfit": problem.ErrNotApplicable}
	b := benchmark{name: "one", prepare: func(context.Context, plan, workload.Size) (timer, error) {
		return func(contender string) (float64, error) { return 1, outcomes[contender] }, nil
	}}
	r, err := plan{peers: []string{"broken", "unfit", "right"}, rounds: 2}.measure(t.Context(), b, workload.Small)
	if want := "one on broken: crashed"; err == nil || err.Error() != want {
		t.Errorf("error is %v, want %s", err, want)
	}
	if got, want := squeeze(r.String()), "one small 1000.00 ms FAILED - - - 1000.00 ms 1.00x -"; got != want {
		t.Errorf("row is %q, want %q", got, want)
	}
}

func TestMeansAreGeometricWithinEachSet(t *testing.T) {
	got := squeeze(summary([]row{
		{"a", coreSet, workload.Small, []float64{1, 2, 1}},
		{"launch", launchSet, workload.Small, []float64{1, 100, 100}},
		{"b", coreSet, workload.Small, []float64{2, 16, 18}},
		{"c", "other", workload.Large, []float64{1, 4, absent}},
		{"d", "other", workload.Large, []float64{1, 1, 0.25}},
		{"e", "other", workload.Large, []float64{absent, absent, absent}},
	}))
	want := "core mean of 2 4.00x 3.00x 2.83x The worst is a, small: 1.00x. other mean of 2 2.00x - 1.00x The worst is d, large: 0.25x."
	if !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSharesAreOfTheLimitThatApplies(t *testing.T) {
	got := squeeze(limits{read: 8 << 30, mixed: 12 << 30, multiplies: 1 << 33}.shares([]row{
		{"vadd", coreSet, workload.Large, []float64{0.25}},
		{"dot", coreSet, workload.Small, []float64{1}},
		{"dot", coreSet, workload.Large, []float64{0.125}},
	}))
	if want := "vadd 3.2 25% - dot 4.3 50% 6%"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
	for _, b := range benchmarks {
		if _, known := demands[b.name]; known != (b.set == coreSet) {
			t.Errorf("%s, of the set %s, has a demand: %v", b.name, b.set, known)
		}
	}
}

func TestChartHasEachTimedRowAndTheMean(t *testing.T) {
	rows := []row{
		{"first", coreSet, workload.Small, []float64{1, 2, 3}},
		{"first", coreSet, workload.Large, []float64{4, 2, 1}},
		{"broken", coreSet, workload.Small, []float64{failed, 1, 1}},
		{"second", coreSet, workload.Small, []float64{1, 9, 8}},
	}
	if _, points := chartLines(rows); fmt.Sprintf("%.2f", points[workload.Small]) != "[{2.00 0.00} {8.00 -1.00} {4.00 -2.00}]" {
		t.Errorf("the small points are %v", points[workload.Small])
	}
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := writeChart(path, "title", rows); err != nil {
		t.Fatal(err)
	}
	if text := string(devtest.Must(os.ReadFile(path))); !strings.Contains(text, ">second<") || strings.Contains(text, "broken") {
		t.Errorf("the chart should name second, and not broken:\n%s", text)
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
