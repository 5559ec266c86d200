// Package netbench times the calls of package pgas one at a time, and checks every result.
// bench/collectives/README.md states the method.
package netbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/volley-hpc/volley/pgas"
)

// Options says what to measure. It is the same on all ranks.
type Options struct {
	Ops        []string      // from Names
	Sizes      []int         // of one block, in bytes
	Budget     time.Duration // for the iterations of one row
	Shared     bool          // take the buffers from pgas.Alloc
	SmallPages bool          // do not ask for huge pages for ordinary buffers
	OffCache   bool          // empty the caches before each call
	Consume    bool          // also time reading the whole result
}

// MaxBytes limits each buffer. Rows that need more are left out.
const MaxBytes = 64 << 20

// Check returns what is wrong with the options.
func (o Options) Check() error {
	for _, name := range o.Ops {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("unknown operation %q; there are %v", name, Names())
		}
	}
	for _, size := range o.Sizes {
		if size < 8 || size%8 != 0 || size > MaxBytes {
			return fmt.Errorf("size %d is not a multiple of 8 up to 64 MiB", size)
		}
	}
	if len(o.Ops) == 0 || len(o.Sizes) == 0 || o.Budget <= 0 {
		return errors.New("there must be an operation, a size and some time")
	}
	return nil
}

// A Row is the times of one operation at one size, in microseconds.
type Row struct {
	Op               string
	Bytes            int
	Median, P10, P90 float64
	Iterations       int
	// Hop is, on rank 0, the nanoseconds that a cache line took between its CPU and rank 1's just afterwards. It is 0 between hosts.
	Hop int64
}

const (
	warmUp, leastIterations, mostIterations = 3, 9, 5000

	rankStep    = 1000003   // between the data of one rank and the next
	evictorSize = 128 << 20 // more than a core's share of any cache
)

// A bench is one rank's state.
type bench struct {
	Options
	team       *pgas.Team
	me, ranks  int
	gate       gate
	send, recv []float64
	window     *pgas.Shared[float64] // for one-sided operations
	targets    []int                 // for permute
	evictor    []float64
	iteration  float64 // never repeats
	touched    float64 // keeps the loads of Consume alive
}

// Run measures each operation at each size, and calls report with each row on every rank.
func Run(ctx context.Context, team *pgas.Team, o Options, report func(Row)) (err error) {
	b := &bench{Options: o, team: team, me: team.Rank(), ranks: team.Size()}
	for rank := range b.ranks {
		b.targets = append(b.targets, (rank+1)%b.ranks)
	}
	if b.gate, err = openGate(ctx, team); err != nil {
		return err
	}
	defer b.gate.close()
	if err := b.allocate(ctx); err != nil {
		return err
	}
	for _, name := range o.Ops {
		op := &operations[slices.Index(Names(), name)]
		for _, size := range op.sizes(b) {
			row, err := b.measure(ctx, op, size)
			if err != nil {
				return fmt.Errorf("%s of %d bytes: %w", name, size, err)
			}
			report(row)
		}
	}
	return nil
}

// allocate makes the buffers. Those from Alloc last until the team is closed.
func (b *bench) allocate(ctx context.Context) error {
	n := min(slices.Max(b.Sizes)*b.ranks, MaxBytes) / 8
	for _, buffer := range []*[]float64{&b.send, &b.recv} {
		if !b.Shared {
			*buffer = AlignedBuffer[float64](n, !b.SmallPages)
			continue
		}
		s, err := pgas.Alloc[float64](ctx, b.team, n)
		if err != nil {
			return err
		}
		*buffer = s.Local()
	}
	if b.OffCache {
		b.evictor = AlignedBuffer[float64](evictorSize/8, true)
	}
	return nil
}

func (b *bench) measure(ctx context.Context, op *operation, size int) (row Row, err error) {
	n := size / 8
	send, recv := b.send, b.recv
	if op.oneSided {
		if b.window, err = pgas.Alloc[float64](ctx, b.team, n); err != nil {
			return row, err
		}
		defer func() { err = errors.Join(err, b.window.Close(ctx)) }()
		if b.me == 1 {
			send, recv = b.window.Local(), b.window.Local()
		}
	}
	send, recv = send[:n*op.sends(b)], recv[:n*op.receives(b)]

	times := make([]int64, 0, warmUp+mostIterations)
	for first, more := int64(0), true; more; {
		start, elapsed, err := b.iterate(ctx, op, send, recv, n)
		if err != nil {
			return row, err
		}
		if times = append(times, elapsed); len(times) == warmUp {
			first = start
		}
		more = len(times) < warmUp+leastIterations || len(times) < cap(times) && start-first <= int64(b.Budget)
		if more, err = b.gate.agree(ctx, more); err != nil {
			return row, err
		}
	}
	hop, err := b.gate.hop(ctx)
	if err != nil {
		return row, err
	}
	if err := pgas.AllReduce(ctx, b.team, times, times, pgas.Max); err != nil {
		return row, err
	}
	times = times[warmUp:]
	slices.Sort(times)
	at := func(tenths int) float64 {
		return float64(times[len(times)*tenths/10]) / 1000 / float64(max(op.trips, 1))
	}
	return Row{op.name, size, at(5), at(1), at(9), len(times), hop}, nil
}

// iterate makes and checks one call. Its times are in nanoseconds.
func (b *bench) iterate(ctx context.Context, op *operation, send, recv []float64, n int) (start, elapsed int64, err error) {
	b.iteration++
	fill(recv, -1, 0)
	fill(send, b.iteration+rankStep*float64(b.me), 1)
	fill(b.evictor, b.iteration, 0)
	passive := op.oneSided && b.me != 0
	peek := len(recv) > 0 && !passive
	var head, tail float64

	if start, err = b.gate.pass(ctx); err != nil {
		return 0, 0, err
	}
	if !passive {
		err = op.call(ctx, b, send, recv, n)
		if peek {
			for j := 0; b.Consume && j < len(recv); j += 8 {
				b.touched = recv[j]
			}
			head, tail = recv[0], recv[len(recv)-1]
		}
		elapsed = now() - start
	}
	if err == nil {
		err = b.team.Barrier(ctx)
	}
	if err == nil && (peek && (head != recv[0] || tail != recv[len(recv)-1]) || !b.right(op, recv, n)) {
		err = fmt.Errorf("wrong result on rank %d", b.me)
	}
	return start, elapsed, err
}

func (b *bench) right(op *operation, recv []float64, n int) bool {
	for block := 0; block*n < len(recv); block++ {
		first, step := op.expected(b, block, n)
		for j, x := range recv[block*n:][:n] {
			if x != first+step*float64(j) {
				return false
			}
		}
	}
	return true
}

func fill(s []float64, first, step float64) {
	for j := range s {
		s[j] = first + step*float64(j)
	}
}
