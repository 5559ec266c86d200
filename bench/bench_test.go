package main

import (
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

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
	p, err := parsePlan([]string{"-size", "small", "vadd"})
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
		"-size huge":     "small, large",
		"-peers go,rust": `unknown peer "rust"`,
		"-peers ispc":    "bench/peers/install",
		"-peers cuda":    "give -device cuda",
		"-device abacus": "abacus",
		"-rounds 0":      "at least 1",
		"vadd sort":      `unknown workload "sort"`,
	} {
		if _, err := parsePlan(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v does not say %q", args, err, want)
		}
	}
}

func TestFailuresGetNoTime(t *testing.T) {
	fixed := func(name string, checksum float64, err error) contender {
		return contender{name, func(workload.Workload, workload.Size) (workload.Result, error) {
			return workload.Result{Seconds: 1, Checksum: checksum}, err
		}}
	}
	contenders := []contender{fixed("right", 0, nil), fixed("wrong", 1, nil), fixed("broken", 0, errors.New("crashed"))}
	r, err := plan{size: workload.Small, rounds: 2}.measure(workload.Workload{Name: "zero"}, contenders)
	if want := "zero on wrong: wrong checksum 1, want 0\nzero on broken: crashed"; err == nil || err.Error() != want {
		t.Errorf("error is %v, want %s", err, want)
	}
	if r.seconds[0] != 1 || !math.IsNaN(r.seconds[1]) || !math.IsNaN(r.seconds[2]) {
		t.Errorf("times are %v, want 1, NaN, NaN", r.seconds)
	}
}

func TestMeanIsGeometricOverSingleLaunches(t *testing.T) {
	single := workload.Workload{Single: true}
	rows := []row{
		{single, []float64{1, 2, 1}},
		{single, []float64{2, 16, math.NaN()}},
		{workload.Workload{}, []float64{1, 100, 100}},
	}
	got, _, _ := strings.Cut(summary(rows, 2, false), "\n")
	if want := "mean of 2 4.00x -"; strings.Join(strings.Fields(got), " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
