package main

import (
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/sim"
	"github.com/volley-hpc/volley/internal/spread"
	"github.com/volley-hpc/volley/internal/wide"
)

// The bytes of a command whose plan the ranks know, and of a report without its totals, with their frames.
const commandSize, reportSize = 96, 72

// simulate returns the seconds from giving a launch to having its reports. That is the
// time of a step that is waited for; steps that stream save the trips down and up the tree.
func simulate(plan *spread.Plan, reduction *driver.Reduction, perItem float64) float64 {
	nodes := len(plan.Rows)
	network := sim.NewGrid(1, nodes, 1, wide.Link{PerByte: 1})
	whole, clocks := spread.Branch{End: nodes}, make([]float64, nodes)

	down := sim.NewWorld(network)
	var command func(b spread.Branch)
	command = func(b spread.Branch) {
		clocks[b.First] = down.Now()
		for _, child := range b.Children() {
			down.Send(b.First, child.First, commandSize, nil, func() { command(child) })
		}
	}
	command(whole)
	down.Run()

	// The interior runs while the last round travels.
	for round := range slices.MaxFunc(plan.Rows, func(a, b spread.Row) int { return len(a.Before) - len(b.Before) }).Before {
		started := clocks
		clocks = exchange(network, plan, round, started)
		for rank, row := range plan.Rows {
			if round == len(row.Before)-1 {
				clocks[rank] = max(clocks[rank], started[rank]+perItem*float64(row.Interior.Items()))
			}
		}
	}
	for rank, row := range plan.Rows {
		clocks[rank] += perItem * float64(row.Part.Items()-row.Interior.Items())
	}

	up := sim.NewWorld(network)
	var gather func(b spread.Branch, done func())
	gather = func(b spread.Branch, done func()) {
		awaited := len(b.Children()) + 1
		arrive := func() {
			if awaited--; awaited == 0 {
				done()
			}
		}
		up.At(clocks[b.First], arrive)
		for _, child := range b.Children() {
			gather(child, func() { up.Send(child.First, b.First, reportBytes(plan, reduction, child), nil, arrive) })
		}
	}
	var end float64
	gather(whole, func() { end = up.Now() })
	up.Run()
	return end
}

// exchange returns when each rank has finished a round that it starts at a given time.
func exchange(network sim.Network, plan *spread.Plan, round int, starts []float64) (ends []float64) {
	w, ends := sim.NewWorld(network), slices.Clone(starts)
	for rank, row := range plan.Rows {
		if round >= len(row.Before) {
			continue
		}
		for _, m := range row.Before[round] {
			if m.From == rank && m.To != rank {
				w.At(starts[rank], func() {
					w.Send(m.From, m.To, int(m.Set.Size()), func() { ends[m.From] = max(ends[m.From], w.Now()) }, func() { ends[m.To] = max(ends[m.To], w.Now()) })
				})
			}
		}
	}
	w.Run()
	return ends
}

func reportBytes(plan *spread.Plan, reduction *driver.Reduction, b spread.Branch) int {
	bytes := reportSize
	for _, row := range plan.Rows[b.First:b.End] {
		if reduction != nil && row.Part.Items() > 0 {
			bytes += plan.Job.Grain.Count(row.Part) * int(reduction.TotalSize)
		}
	}
	return bytes
}
