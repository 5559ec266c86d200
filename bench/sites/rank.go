package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"strings"
	"time"

	"github.com/volley-hpc/volley/pgas"
)

// rankVariable, when set, makes the program one rank of a job.
const rankVariable = "SITES_BENCH_RANK"

// The calls that a job can be asked to time. The first two are those of mpi/sitebench.c too.
const (
	broadcast = iota
	allReduce
	reduce
	scatter
	gather
	allGather
	barrier
	broadcastBySplitting
	broadcastInSite // in all sites at once, each from its lowest rank
	nothing         // shows how late the ranks start
	floatSum        // an allreduce that rounds; its answer is a checksum instead of a time
)

var opNames = []string{"Broadcast", "AllReduce", "Reduce", "Scatter", "Gather", "AllGather", "Barrier", "Broadcast by Split", "Broadcast in a site", "Nothing"}

// lead is how long before a call its start is agreed. The grid's hosts share a clock.
const lead = 60 * time.Millisecond

// serve is a rank's main. Rank 0 prints each rank's site; then, for each line "OP BYTES ROOT" of its
// input, all ranks make that call at one instant, check it, and rank 0 prints the milliseconds of each.
func serve(ctx context.Context, world *pgas.Team) error {
	answer := func(values any) {
		if world.Rank() == 0 {
			fmt.Println(strings.Trim(fmt.Sprint(values), "[]"))
		}
	}
	sites := world.Topology().Site
	answer(sites)
	site, err := world.Split(ctx, sites[world.Rank()], 0)
	if err != nil {
		return err
	}
	for input := bufio.NewReader(os.Stdin); ; {
		order := make([]int64, 4)
		if world.Rank() == 0 {
			if _, err := fmt.Fscanln(input, &order[0], &order[1], &order[2]); err != nil {
				order[0] = -1
			}
			order[3] = time.Now().Add(lead + time.Duration(order[1])*10).UnixNano()
		}
		if err := pgas.Broadcast(ctx, world, order, 0); err != nil || order[0] < 0 {
			return err
		}
		c := newCall(world, site, int(order[0]), int(order[1]), int(order[2]))
		mine, err := c.time(ctx, time.Unix(0, order[3]))
		if err != nil {
			return err
		}
		all := make([]float64, world.Size())
		if err := pgas.Gather(ctx, world, all, []float64{mine}, 0); err != nil {
			return err
		}
		answer(all)
	}
}

// A call has a vector of the given bytes, which scatter and the gathers divide among the ranks.
type call struct {
	world, site *pgas.Team
	op, root    int
	block       int
	dst, src    []float64
}

func newCall(world, site *pgas.Team, op, bytes, root int) *call {
	n := bytes / 8
	c := &call{world: world, site: site, op: op, root: root, block: max(n/world.Size(), 1)}
	if op == scatter || op == gather || op == allGather {
		n = c.block * world.Size()
	}
	c.dst, c.src = make([]float64, n), make([]float64, n)
	for i := range c.src {
		if c.dst[i], c.src[i] = -1, float64(world.Rank()+i); op == floatSum {
			c.src[i] = 1 / float64(1+world.Rank()*7+i)
		}
	}
	if world.Rank() == root && (op == broadcast || op == broadcastBySplitting) || site.Rank() == 0 && op == broadcastInSite {
		copy(c.dst, c.src)
	}
	return c
}

func (c *call) time(ctx context.Context, start time.Time) (float64, error) {
	sleepUntil(start)
	err := c.run(ctx)
	took := time.Since(start).Seconds() * 1e3
	if err == nil {
		err = c.world.Barrier(ctx)
	}
	if err != nil {
		return 0, err
	}
	if c.op == floatSum {
		return float64(crc32.ChecksumIEEE(fmt.Append(nil, c.dst))), nil
	}
	for i, got := range c.dst {
		if want := c.want(i); got != want && !math.IsNaN(want) {
			return 0, fmt.Errorf("%s gave %v as element %d, not %v", opNames[c.op], got, i, want)
		}
	}
	return took, nil
}

func (c *call) run(ctx context.Context) error {
	switch w := c.world; c.op {
	case broadcast:
		return pgas.Broadcast(ctx, w, c.dst, c.root)
	case allReduce, floatSum:
		return pgas.AllReduce(ctx, w, c.dst, c.src, pgas.Sum)
	case reduce:
		return pgas.Reduce(ctx, w, c.dst, c.src, pgas.Sum, c.root)
	case scatter:
		return pgas.Scatter(ctx, w, c.dst[:c.block], c.src, c.root)
	case gather:
		return pgas.Gather(ctx, w, c.dst, c.src[:c.block], c.root)
	case allGather:
		return pgas.AllGather(ctx, w, c.dst, c.src[:c.block])
	case nothing:
		return nil
	case broadcastInSite:
		return pgas.Broadcast(ctx, c.site, c.dst, 0)
	case broadcastBySplitting:
		return c.splitAndBroadcast(ctx)
	}
	return c.world.Barrier(ctx)
}

// want returns an element of the result, or NaN if it is not defined.
func (c *call) want(i int) float64 {
	n, rank := c.world.Size(), c.world.Rank()
	switch {
	case c.op == broadcast || c.op == broadcastBySplitting:
		return float64(c.root + i)
	case c.op == broadcastInSite:
		return float64(c.site.JobRank(0) + i)
	case c.op == allReduce || c.op == reduce && rank == c.root:
		return float64(n*i + n*(n-1)/2)
	case c.op == scatter && i < c.block:
		return float64(c.root + rank*c.block + i)
	case c.op == allGather || c.op == gather && rank == c.root:
		return float64(i/c.block + i%c.block)
	}
	return math.NaN()
}

// splitAndBroadcast is a multilevel broadcast built from teams: the sites, and their leaders, with the root first.
func (c *call) splitAndBroadcast(ctx context.Context) error {
	rank, site := c.world.Rank(), c.world.Topology().Site
	key := rank
	if rank == c.root {
		key = -1
	}
	local, err := c.world.Split(ctx, site[rank], key)
	if err != nil {
		return err
	}
	leaders, err := c.world.Split(ctx, min(local.Rank(), 1), key)
	if err == nil && local.Rank() == 0 {
		err = pgas.Broadcast(ctx, leaders, c.dst, 0)
	}
	if err != nil {
		return err
	}
	return errors.Join(pgas.Broadcast(ctx, local, c.dst, 0), leaders.Close(), local.Close())
}
