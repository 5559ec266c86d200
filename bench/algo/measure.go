package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/volley-hpc/volley/bench/workload"
)

// A row is one job at one size. It makes its data only when it is run.
type row struct {
	name string
	make func() job
}

// A job is work that each contender does in turn. The first is the rival, whose result the others must give.
type job struct {
	contenders []contender
	// reset restores the input before each run, untimed. It is nil if runs leave the input alone.
	reset func()
	// rewind, if reset varies the input, makes the next one the first again.
	rewind func()
	// agree compares the output with what it was at the first call, and then spoils it.
	agree func() bool
	// flops counts the arithmetic of one run, where a rate is of interest.
	flops float64
}

type contender struct {
	name string
	run  func(context.Context) error
	// lingers is how long its threads go on spinning after a turn, when they would slow the next.
	lingers time.Duration
}

// plain is a contender that cannot fail.
func plain(name string, run func()) contender {
	return contender{name: name, run: func(context.Context) error {
		run()
		return nil
	}}
}

// agreement returns a job's agree function for an output.
func agreement[T comparable](output []T) func() bool {
	var want []T
	return func() bool {
		defer clear(output)
		if want == nil {
			want = slices.Clone(output)
		}
		return slices.Equal(output, want)
	}
}

var errWrong = errors.New("wrong result")

// settle outlasts the spinning of Volley's idle threads, and of the collector's.
const settle = 40 * time.Millisecond

// rounds is how many turns each contender has. Its best counts, since other programs can only slow it.
const rounds = 3

// measure returns the row's line of the report.
func (r row) measure(ctx context.Context, turn time.Duration) (string, error) {
	j := r.make()
	best := slices.Repeat([]float64{math.Inf(1)}, len(j.contenders))
	for range rounds {
		for i, c := range j.contenders {
			runtime.GC()
			time.Sleep(min(settle, turn))
			seconds, err := j.time(ctx, c, turn)
			if err == nil {
				err = j.check(ctx, c)
			}
			if err != nil {
				return "", fmt.Errorf("%s: %w", c.name, err)
			}
			time.Sleep(min(c.lingers, 4*turn))
			best[i] = min(best[i], seconds)
		}
	}
	line := fmt.Sprintf("%-34s", r.name)
	for i, c := range j.contenders {
		line += fmt.Sprintf("  %s %11.2f µs", c.name, best[i]*1e6)
		if j.flops > 0 {
			line += fmt.Sprintf(" %5.1f GFLOP/s", j.flops/best[i]/1e9)
		}
		if i > 0 {
			line += fmt.Sprintf(" %6.2fx", best[0]/best[i])
		}
	}
	return line, nil
}

// check compares the output of a contender that has just run with the rival's.
func (j job) check(ctx context.Context, c contender) error {
	if j.rewind != nil {
		j.rewind()
		j.reset()
		if err := c.run(ctx); err != nil {
			return err
		}
	}
	if !j.agree() {
		return errWrong
	}
	return nil
}

// time returns the median seconds of a run. Runs that need no reset are timed in batches
// long enough for the clock.
func (j job) time(ctx context.Context, c contender, atLeast time.Duration) (float64, error) {
	const shortestBatch = 20 * time.Microsecond
	var times []float64
	for total, batch := time.Duration(0), 1; len(times) == 0 || total < atLeast; {
		if j.reset != nil {
			j.reset()
		}
		start := time.Now()
		for range batch {
			if err := c.run(ctx); err != nil {
				return 0, err
			}
		}
		elapsed := time.Since(start)
		if j.reset == nil && elapsed < shortestBatch {
			batch *= 2
			continue
		}
		times, total = append(times, elapsed.Seconds()/float64(batch)), total+elapsed
	}
	return workload.Median(times), nil
}
