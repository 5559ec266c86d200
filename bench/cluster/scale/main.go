// Command scale simulates the cluster device on up to 1,024 nodes.
//
// The plans are the real planner's. Each node is one rank that computes as one thread of
// this machine does, and the network is package sim's: a 10 Gbit/s cable to each node,
// 50 µs of latency, and a switch that never blocks. Nothing is noisy.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/spread"
	"github.com/volley-hpc/volley/launch"
	"github.com/volley-hpc/volley/vrand"
)

//go:generate go tool volley gen

//volley:kernel reduce=sum
func throw(it volley.Item, seed uint64) (hits int) {
	random := vrand.New(seed, it.X)
	for range 2 {
		if x, y := random.Float32(), random.Float32(); x*x+y*y < 1 {
			hits++
		}
	}
	return hits
}

//volley:kernel reduce=sum
func dot(it volley.Item, x, y []float32) float32 { return x[it.X] * y[it.X] }

//volley:kernel
func diffuse(it volley.Item, n int, next, u []float32) {
	i := (it.Z*n+it.Y)*n + it.X
	next[i] = 0.25*u[i] + float32(0.125*(u[i-1]+u[i+1]+u[i-n]+u[i+n]+u[i-n*n]+u[i+n*n]))
}

// A problem is one launch, repeated. Its two arrays, if it has them, swap at each step.
type problem struct {
	name, kernel string
	over         volley.Range
	scalar       int64
	length       int64 // of each array
	// sample runs the kernel over sampleItems, on two slices of that length.
	sample func(ctx context.Context, on volley.Device, a, b []float32) error
}

const (
	sampleSide  = 256
	sampleItems = sampleSide * sampleSide * sampleSide
)

func problems(line, side int) []problem {
	return []problem{
		{"pi", "throw", volley.Over(line), 1, 0, func(ctx context.Context, on volley.Device, _, _ []float32) error {
			_, err := throwKernel.Run(ctx, volley.Over(sampleItems).On(on), 1)
			return err
		}},
		{"dot", "dot", volley.Over(line), 0, int64(line), func(ctx context.Context, on volley.Device, a, b []float32) error {
			_, err := dotKernel.Run(ctx, volley.Over(sampleItems).On(on), a, b)
			return err
		}},
		{"heat", "diffuse", volley.Over(side-2, side-2, side-2).From(1, 1, 1), int64(side), int64(side * side * side),
			func(ctx context.Context, on volley.Device, a, b []float32) error {
				return diffuseKernel.Run(ctx, volley.Over(sampleSide-2, sampleSide-2, sampleSide-2).From(1, 1, 1).On(on), sampleSide, a, b)
			}},
	}
}

// measure returns one thread's seconds for an item.
func (p *problem) measure() (float64, error) {
	a, b, best := slices.Repeat([]float32{1}, sampleItems), slices.Repeat([]float32{1}, sampleItems), time.Hour
	for range 5 {
		start := time.Now()
		if err := p.sample(context.Background(), cpu.Device{ISA: cpu.Best().ISA, MaxThreads: 1}, a, b); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best.Seconds() / sampleItems, nil
}

// steadyPlan returns the plan of a step once the data is in place.
func (p *problem) steadyPlan(k *driver.Kernel, nodes int) (plan *spread.Plan, err error) {
	planner := spread.NewPlanner()
	planner.Grow(slices.Repeat([]float64{1}, nodes), nil)
	l := &spread.Launch{Survey: region.Survey{Kernel: k}, Results: region.Operand{Array: -1}}
	numbers := &l.Survey.Numbers
	if _, err := p.over.Unpack(&numbers.Size, &numbers.Origin); err != nil {
		return nil, err
	}
	numbers.Scalars = slices.Repeat([]int64{p.scalar}, len(k.Scalars))
	for i := range k.Buffers {
		numbers.Buffers = append(numbers.Buffers, footprint.Buffer{Len: int(p.length), Cap: int(p.length), ElemSize: 4})
		l.Arrays, l.Operands = append(l.Arrays, planner.NewArray(4*p.length, false)), append(l.Operands, region.Operand{Array: i})
	}
	for range 3 {
		c := planner.Launch(l)
		if err := planner.Commit(c); err != nil {
			return nil, err
		}
		plan = c.Plan
		slices.Reverse(l.Arrays)
	}
	return plan, nil
}

func main() {
	line, side := int64(1<<34), 4096
	if int64(int(line)) != line {
		log.Fatal("the simulated sizes need a 64-bit machine")
	}
	fmt.Printf("simulated: pi throws 2^35 darts, dot has 2^34 elements, and heat %d^3 cells\n", side)
	fmt.Printf("%-5s %6s %12s %11s %16s\n", "", "nodes", "step", "efficiency", "bytes per node")
	for _, p := range problems(int(line), side) {
		if err := report(&p); err != nil {
			log.Fatal(err)
		}
	}
}

func report(p *problem) error {
	handle, err := launch.Find(p.kernel)
	if err != nil {
		return err
	}
	k, err := handle.Kernel()
	if err != nil {
		return err
	}
	perItem, err := p.measure()
	if err != nil {
		return err
	}
	var alone float64
	for nodes := 1; nodes <= 1024; nodes *= 4 {
		plan, err := p.steadyPlan(k, nodes)
		if err != nil {
			return err
		}
		step := simulate(plan, k.Reduction, perItem)
		if nodes == 1 {
			alone = step
		}
		fmt.Printf("%-5s %6d %9.2f ms %10.1f%% %16d\n", p.name, nodes, 1e3*step, 100*alone/step/float64(nodes), plan.Bytes()/int64(nodes))
	}
	return nil
}
