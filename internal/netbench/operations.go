package netbench

import (
	"context"
	"errors"
	"slices"

	"github.com/volley-hpc/volley/pgas"
)

// An operation is one call to time. The root is rank 0.
type operation struct {
	name            string
	sends, receives func(*bench) int // blocks
	call            func(ctx context.Context, b *bench, send, recv []float64, n int) error
	// expected gives a block of the result, as its first element and the step to the next.
	expected func(b *bench, block, n int) (first, step float64)

	only     []int // sizes, if the operation has its own
	pair     bool  // for two ranks
	oneSided bool  // rank 0 acts on rank 1's window, which holds rank 1's buffers
	trips    int   // the row is for one of so many
}

// Names lists the operations.
func Names() []string {
	names := make([]string, len(operations))
	for i, op := range operations {
		names[i] = op.name
	}
	return names
}

func (op *operation) sizes(b *bench) []int {
	switch {
	case (op.pair || op.oneSided) && b.ranks != 2:
		return nil
	case op.only != nil:
		return op.only
	}
	root := &bench{ranks: b.ranks}
	blocks := max(op.sends(root), op.receives(root))
	return slices.DeleteFunc(slices.Clone(b.Sizes), func(size int) bool { return size*blocks > MaxBytes })
}

func none(*bench) int         { return 0 }
func one(*bench) int          { return 1 }
func each(b *bench) int       { return b.ranks }
func oneOffRoot(b *bench) int { return min(b.me, 1) }
func oneOnRoot(b *bench) int  { return 1 - oneOffRoot(b) }
func eachOnRoot(b *bench) int { return b.ranks * oneOnRoot(b) }

// sentBy gives what a rank sends, from an element on.
func (b *bench) sentBy(rank, offset int) (first, step float64) {
	return b.iteration + rankStep*float64(rank) + float64(offset), 1
}

// total gives the sum of what the first so many ranks send, from an element on.
func (b *bench) total(ranks, offset int) (first, step float64) {
	p := float64(ranks)
	return p*(b.iteration+float64(offset)) + rankStep*p*(p-1)/2, p
}

func fromRoot(b *bench, _, _ int) (float64, float64)     { return b.sentBy(0, 0) }
func fromEach(b *bench, block, _ int) (float64, float64) { return b.sentBy(block, 0) }
func fromLeft(b *bench, _, _ int) (float64, float64)     { return b.sentBy((b.me+b.ranks-1)%b.ranks, 0) }
func sumOfAll(b *bench, _, _ int) (float64, float64)     { return b.total(b.ranks, 0) }

var operations = []operation{
	{
		name: "noop", sends: none, receives: none, only: []int{0},
		call: func(context.Context, *bench, []float64, []float64, int) error { return nil },
	}, {
		name: "barrier", sends: none, receives: none, only: []int{0},
		call: func(ctx context.Context, b *bench, _, _ []float64, _ int) error { return b.team.Barrier(ctx) },
	}, {
		name: "bcast", sends: oneOnRoot, receives: oneOffRoot, expected: fromRoot,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			if b.me == 0 {
				recv = send
			}
			return pgas.Broadcast(ctx, b.team, recv, 0)
		},
	}, {
		name: "reduce", sends: one, receives: oneOnRoot, expected: sumOfAll,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.Reduce(ctx, b.team, recv, send, pgas.Sum, 0)
		},
	}, {
		name: "allreduce", sends: one, receives: one, expected: sumOfAll,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.AllReduce(ctx, b.team, recv, send, pgas.Sum)
		},
	}, {
		name: "scan", sends: one, receives: one,
		expected: func(b *bench, _, _ int) (float64, float64) { return b.total(b.me+1, 0) },
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.Scan(ctx, b.team, recv, send, pgas.Sum)
		},
	}, {
		name: "reducescatter", sends: each, receives: one,
		expected: func(b *bench, _, n int) (float64, float64) { return b.total(b.ranks, b.me*n) },
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.ReduceScatter(ctx, b.team, recv, send, pgas.Sum)
		},
	}, {
		name: "scatter", sends: eachOnRoot, receives: one,
		expected: func(b *bench, _, n int) (float64, float64) { return b.sentBy(0, b.me*n) },
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.Scatter(ctx, b.team, recv, send, 0)
		},
	}, {
		name: "gather", sends: one, receives: eachOnRoot, expected: fromEach,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.Gather(ctx, b.team, recv, send, 0)
		},
	}, {
		name: "allgather", sends: one, receives: each, expected: fromEach,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.AllGather(ctx, b.team, recv, send)
		},
	}, {
		name: "alltoall", sends: each, receives: each,
		expected: func(b *bench, block, n int) (float64, float64) { return b.sentBy(block, b.me*n) },
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.AllToAll(ctx, b.team, recv, send)
		},
	}, {
		name: "permute", sends: one, receives: one, expected: fromLeft,
		call: func(ctx context.Context, b *bench, send, recv []float64, _ int) error {
			return pgas.Permute(ctx, b.team, recv, send, b.targets)
		},
	}, {
		name: "pingpong", sends: one, receives: one, expected: fromLeft, pair: true, trips: 2, call: pingPong,
	}, {
		name: "put", sends: oneOnRoot, receives: oneOffRoot, expected: fromLeft, oneSided: true,
		call: func(ctx context.Context, b *bench, send, _ []float64, _ int) error {
			return b.window.Put(ctx, 1, 0, send)
		},
	}, {
		name: "get", sends: oneOffRoot, receives: oneOnRoot, expected: fromLeft, oneSided: true,
		call: func(ctx context.Context, b *bench, _, recv []float64, _ int) error {
			return b.window.Get(ctx, 1, 0, recv)
		},
	}, {
		name: "fetchadd", sends: oneOffRoot, receives: oneOnRoot, expected: fromLeft, oneSided: true, only: []int{8},
		call: func(ctx context.Context, b *bench, _, recv []float64, _ int) (err error) {
			recv[0], err = b.window.FetchAdd(ctx, 1, 0, 1)
			return err
		},
	}, {
		name: "cas", sends: oneOnRoot, receives: oneOffRoot, expected: fromLeft, oneSided: true, only: []int{8},
		call: func(ctx context.Context, b *bench, send, _ []float64, _ int) error {
			_, err := b.window.CompareAndSwap(ctx, 1, 0, -1, send[0])
			return err
		},
	}, {
		name: "alloc", sends: none, receives: none, call: allocateAndFree,
	},
}

func pingPong(ctx context.Context, b *bench, send, recv []float64, _ int) error {
	if b.me == 0 {
		if err := pgas.Send(ctx, b.team, send, 1, 0); err != nil {
			return err
		}
	}
	if _, err := pgas.Recv(ctx, b.team, recv, 1-b.me, 0); err != nil || b.me == 0 {
		return err
	}
	return pgas.Send(ctx, b.team, send, 0, 0)
}

func allocateAndFree(ctx context.Context, b *bench, _, _ []float64, n int) error {
	s, err := pgas.Alloc[float64](ctx, b.team, n)
	if err != nil {
		return err
	}
	if local := s.Local(); len(local) != n || local[n-1] != 0 {
		return errors.New("the memory is not as many zeros as were asked for")
	}
	return s.Close(ctx)
}
