// Command bench times Volley beside ISPC, C, OpenCL, CUDA and plain Go, and fails if
// any of them computes a wrong checksum. README.md describes the method.
//
// Usage:
//
//	go run ./bench [-size small|large] [-peers ispc,go] [-device cpu:avx2] [-rounds 3] [workload...]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/workload"
)

// A plan says what to measure.
type plan struct {
	workloads []workload.Workload
	size      workload.Size
	rounds    int
	device    volley.Device
	peers     []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	p, err := parsePlan(os.Args[1:])
	if err == nil {
		err = p.run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parsePlan(args []string) (p plan, err error) {
	flags := flag.NewFlagSet("bench [flags] [workload...]", flag.ExitOnError)
	size := flags.String("size", string(workload.Large), "`size` of the workloads: small or large")
	peers := flags.String("peers", "", "`list` with commas, from "+strings.Join(peerNames, ",")+",opencl,cuda; or none (default: an accelerator's own, or all that are installed)")
	device := flags.String("device", "", "Volley's device `selector`, such as cpu:avx2 or opencl (default: VOLLEY_DEVICE, or cpu)")
	flags.IntVar(&p.rounds, "rounds", 1, "measure each workload this many `times`, in turns, and report the medians")
	if err := flags.Parse(args); err != nil {
		return plan{}, err
	}
	if p.rounds < 1 {
		return plan{}, errors.New("-rounds must be at least 1")
	}
	if p.size, err = workload.ParseSize(*size); err != nil {
		return plan{}, err
	}
	if p.device, err = volley.Open(cmp.Or(*device, os.Getenv("VOLLEY_DEVICE"), "cpu")); err != nil {
		return plan{}, err
	}
	if p.peers, err = choosePeers(*peers, p.device); err != nil {
		return plan{}, err
	}
	for _, name := range flags.Args() {
		w, err := workload.Find(name)
		if err != nil {
			return plan{}, err
		}
		p.workloads = append(p.workloads, w)
	}
	if len(p.workloads) == 0 {
		p.workloads = workload.All
	}
	return p, nil
}

// run prints the table. It goes on after a contender fails, and returns all the failures.
func (p plan) run(ctx context.Context) (err error) {
	scratch, err := os.MkdirTemp("", "volley-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	contenders := []contender{volleyContender(ctx, p.device)}
	for _, name := range p.peers {
		peer, err := peerContender(ctx, name, scratch, p.device)
		if err != nil {
			return err
		}
		contenders = append(contenders, peer)
	}

	fmt.Printf("CPU: %s, %d threads\nDevice: %s\nSize: %s\n", cpuName(ctx), runtime.GOMAXPROCS(0), p.device.Name(), p.size)
	accelerator := acceleratorOf(p.device)
	if accelerator != nil {
		info := accelerator.Info()
		fmt.Printf("Arrays stay on %s (%s, %s).\n", info.Name, info.Platform, info.Version)
	} else if missing := slices.DeleteFunc(slices.Clone(peerNames), installed); len(missing) > 0 {
		fmt.Printf("Not installed: %s. %s.\n", strings.Join(missing, ", "), installHint)
	}
	fmt.Print("\n", line("workload", "volley", p.peers))
	var rows []row
	var failures []error
	for _, w := range p.workloads {
		r, err := p.measure(w, contenders)
		fmt.Print(r)
		rows, failures = append(rows, r), append(failures, err)
	}
	fmt.Print(summary(rows, len(p.peers), accelerator != nil))
	if accelerator != nil && p.size == workload.Large {
		b, err := measureBandwidth(ctx, accelerator)
		if failures = append(failures, err); err == nil {
			fmt.Print(b.report(rows))
		}
	}
	return errors.Join(failures...)
}

// measure lets the contenders take turns at one workload, so that a change in
// the machine's speed reaches them all.
func (p plan) measure(w workload.Workload, contenders []contender) (row, error) {
	times := make([][]float64, len(contenders))
	failures := make([]error, len(contenders))
	for range p.rounds {
		for i, c := range contenders {
			result, err := c.measure(w, p.size)
			if err == nil {
				err = w.Check(p.size, result.Checksum)
			}
			if err != nil {
				failures[i] = fmt.Errorf("%s on %s: %w", w.Name, c.name, err)
			}
			times[i] = append(times[i], result.Seconds)
		}
	}
	r := row{w, make([]float64, len(contenders))}
	for i := range contenders {
		r.seconds[i] = workload.Median(times[i])
		if failures[i] != nil {
			r.seconds[i] = math.NaN()
		}
	}
	return r, errors.Join(failures...)
}
