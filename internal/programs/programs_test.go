package programs

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/testdevices"
)

// A problem is one set of inputs and two ways to solve it. The serial way shares
// no code with the kernels.
type problem struct {
	launch func(context.Context, volley.Device) error
	serial func()
	// answer returns what either way has written.
	answer func() []float64
}

// A program makes the same problem whenever it is given the same size.
type program struct {
	name      string
	pose      func(n int) problem
	tolerance float64 // relative to the size of each number, or to 1 if it is smaller
	benchSize int
}

const exact, double, single = 0, 1e-11, 2e-5

var programs = []program{
	{"gemm", gemmProblem, double, 509},
	{"2mm", twoMMProblem, double, 401},
	{"syrk", syrkProblem, double, 509},
	{"atax", ataxProblem, double, 1999},
	{"bicg", bicgProblem, double, 1999},
	{"mvt", mvtProblem, double, 1999},
	{"gesummv", gesummvProblem, double, 1301},
	{"covariance", covarianceProblem, double, 509},
	{"jacobi-2d", jacobiProblem, double, 1009},
	{"fdtd-2d", fdtdProblem, double, 1009},
	{"hotspot", hotspotProblem, single, 1009},
	{"pathfinder", pathfinderProblem, exact, 509},
	{"nw", func(n int) problem { return nwProblem(n, NeedlemanWunsch) }, exact, 2003},
	{"nw-tiled", func(n int) problem { return nwProblem(n, NeedlemanWunschTiled) }, exact, 2003},
	{"lud", func(n int) problem { return ludProblem(n, Lud) }, single, 509},
	{"lud-tiled", func(n int) problem { return ludProblem(n, LudTiled) }, single, 509},
	{"bfs", func(n int) problem { return bfsProblem(n, Bfs) }, exact, 5003},
	{"bfs-queued", func(n int) problem { return bfsProblem(n, BfsQueued) }, exact, 5003},
	{"kmeans", kmeansProblem, single, 1009},
}

func TestProgramsMatchSerialReferences(t *testing.T) {
	sizes := []int{1, 2, 7, 37, 131}
	if testing.Short() {
		sizes = sizes[:4]
	}
	for _, p := range programs {
		for _, n := range sizes {
			reference := p.pose(n)
			reference.serial()
			for _, device := range testdevices.All() {
				t.Run(fmt.Sprintf("%s/%s/%d", p.name, device.Name(), n), func(t *testing.T) {
					launched := p.pose(n)
					if err := launched.launch(t.Context(), device); err != nil {
						t.Fatal(err)
					}
					checkClose(t, launched.answer(), reference.answer(), p.tolerance)
				})
			}
		}
	}
}

func checkClose(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d numbers, want %d and at least one", len(got), len(want))
	}
	for i := range want {
		if near := math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i])); !near {
			t.Fatalf("number %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

// Programs change their inputs, so each run gets new ones.
func BenchmarkPrograms(b *testing.B) {
	for _, p := range programs {
		measure := func(name string, solve func(*testing.B, problem)) {
			b.Run(p.name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					fresh := p.pose(p.benchSize)
					b.StartTimer()
					solve(b, fresh)
				}
			})
		}
		measure("serial", func(_ *testing.B, fresh problem) { fresh.serial() })
		measure("volley", func(b *testing.B, fresh problem) {
			if err := fresh.launch(b.Context(), volley.Default()); err != nil {
				b.Fatal(err)
			}
		})
	}
}

type number interface {
	byte | int32 | float32 | float64
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// randomSlice returns n numbers from 0 to just below limit.
func randomSlice[T number](r *rand.Rand, n int, limit T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.Float64() * float64(limit))
	}
	return values
}

func randomMatrix[T number](r *rand.Rand, rows, cols int, limit T) Matrix[T] {
	return Matrix[T]{rows, cols, randomSlice(r, rows*cols, limit)}
}

// flatten joins slices as float64s.
func flatten[T number](parts ...[]T) (all []float64) {
	for _, part := range parts {
		for _, v := range part {
			all = append(all, float64(v))
		}
	}
	return all
}

func contentsOf[T number](parts ...[]T) func() []float64 {
	return func() []float64 { return flatten(parts...) }
}
