// Halo lets heat spread over a plate that is cut into strips, one for each rank.
// After each step a rank puts its edge rows straight into its neighbours' memory. No step has a barrier.
//
//	volley run -n 4 halo -size 1024 -steps 500
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/pgas"
)

var (
	size  = flag.Int("size", 1024, "points along each side of the plate")
	steps = flag.Int("steps", 500, "time steps")
)

func main() {
	flag.Parse()
	pgas.Main(run)
}

func run(ctx context.Context, world *pgas.Team) error {
	start := time.Now()
	rows, err := simulate(ctx, world, *size, *steps)
	if err != nil {
		return err
	}
	heat := []float64{0}
	for _, temperature := range rows {
		heat[0] += float64(temperature)
	}
	if err := pgas.Reduce(ctx, world, heat, heat, pgas.Sum, 0); err != nil || world.Rank() != 0 {
		return err
	}
	fmt.Printf("%d steps on %d ranks in %v; the plate holds %.1f units of heat\n", *steps, world.Size(), time.Since(start).Round(time.Millisecond), heat[0])
	return nil
}

// The signals that count the rows that have come.
const fromAbove, fromBelow = 0, 1

// A strip is one rank's rows, with a halo row above and below. There are two copies: one is read while the other is written.
type strip struct {
	team         *pgas.Team
	width, rows  int
	rowsOf       func(rank int) int
	copies       [2]*pgas.Shared[float32]
	rowsReceived *pgas.Shared[uint64]
}

// simulate returns this rank's rows of a cold plate whose top edge is held at 100 degrees, and the others at 0.
func simulate(ctx context.Context, t *pgas.Team, size, steps int) (rows []float32, err error) {
	if size < t.Size() {
		return nil, fmt.Errorf("%d rows are too few for %d ranks", size, t.Size())
	}
	s := strip{team: t, width: size + 2, rowsOf: func(rank int) int { return (size + rank) / t.Size() }}
	s.rows = s.rowsOf(t.Rank())
	if s.rowsReceived, err = pgas.Alloc[uint64](ctx, t, 2); err != nil {
		return nil, err
	}
	for i := range s.copies {
		if s.copies[i], err = pgas.Alloc[float32](ctx, t, (s.rowsOf(t.Size()-1)+2)*s.width); err != nil {
			return nil, err
		}
		for x := 0; x < s.width && t.Rank() == 0; x++ {
			s.copies[i].Local()[x] = 100
		}
	}
	for step := range steps {
		if err := s.step(ctx, step); err != nil {
			return nil, err
		}
	}
	rows = append(rows, s.copies[steps%2].Local()[s.width:(s.rows+1)*s.width]...)
	return rows, errors.Join(s.copies[0].Close(ctx), s.copies[1].Close(ctx), s.rowsReceived.Close(ctx))
}

// step works out the edge rows and sends them, and then the others while those travel.
// A neighbour is never more than one step ahead, so it never overwrites a halo that is in use.
func (s *strip) step(ctx context.Context, step int) error {
	me, old, next := s.team.Rank(), s.copies[step%2].Local(), s.copies[1-step%2]
	type neighbour struct{ rank, myRow, itsRow, mySignal, itsSignal int }
	neighbours := make([]neighbour, 0, 2)
	if me > 0 {
		neighbours = append(neighbours, neighbour{me - 1, 1, s.rowsOf(me-1) + 1, fromAbove, fromBelow})
	}
	if me < s.team.Size()-1 {
		neighbours = append(neighbours, neighbour{me + 1, s.rows, 0, fromBelow, fromAbove})
	}
	for _, n := range neighbours {
		if _, err := s.rowsReceived.Await(ctx, n.mySignal, func(rows uint64) bool { return rows >= uint64(step) }); err != nil {
			return err
		}
	}
	s.relax(next.Local(), old, 1)
	s.relax(next.Local(), old, s.rows)
	for _, n := range neighbours {
		row := next.Local()[n.myRow*s.width:][:s.width]
		if err := next.PutSignal(ctx, n.rank, n.itsRow*s.width, row, s.rowsReceived, n.itsSignal); err != nil {
			return err
		}
	}
	for row := 2; row < s.rows; row++ {
		s.relax(next.Local(), old, row)
	}
	return nil
}

func (s *strip) relax(next, old []float32, row int) {
	at := row*s.width + 1
	averageKernel.Call(s.width-2, next[at:], old[at-s.width:], old[at-1:], old[at+s.width:])
}

//go:generate go tool volley gen

//volley:kernel
func average(it volley.Item, next, above, here, below []float32) {
	next[it.X] = (above[it.X] + below[it.X] + here[it.X] + here[it.X+2]) / 4
}
