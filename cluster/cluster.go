// Package cluster makes a whole job one device.
//
//	func main() { cluster.Main(run) }
//
// Alone, that is the one-node program. Under mpirun, srun or "volley run", run executes
// once, on rank 0, and [volley.Default] is all the ranks. Each launch is split by what the
// compiler found that it reads and writes, and gives the bits that one node would.
// Arrays stay where they were last used, so they may be larger than any node.
//
// VOLLEY_DEVICE chooses how launches are placed:
//
//	auto, or unset     on all ranks, unless a launch is too small to gain
//	cluster            always on all ranks
//	cluster:SELECTOR   likewise, and this rank computes on that device
//	any other          on that device of rank 0; volley.Open("cluster") still gives the job
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/boot"
	"github.com/volley-hpc/volley/internal/crew"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/stale"
	"github.com/volley-hpc/volley/pgas"
)

// Main joins the job that the process was launched in. On rank 0 it calls run, and returns
// if that succeeds. The other ranks compute until then, and exit without returning. Code
// before Main runs in every process, and its launches stay in their own.
//
// If run fails or any rank is lost, the error is printed and every rank exits with
// status 1. The context ends when a rank is lost, and on an interrupt or SIGTERM; run then
// has three seconds in which to return.
func Main(run func(ctx context.Context) error) {
	rank := 0
	pgas.Main(func(ctx context.Context, world *pgas.Team) error {
		rank = world.Rank()
		ctx = untilSignal(ctx)
		defer exitSoonAfter(ctx, world)()
		switch {
		case rank > 0:
			return serve(ctx, world)
		case world.Size() > 1, os.Getenv("VOLLEY_MEMORY") != "": // the engine is what keeps to a limit
			return lead(ctx, world, run)
		}
		return cmp.Or(run(ctx), context.Cause(ctx))
	})
	if rank > 0 {
		boot.Exit(0)
	}
}

// Exit is [os.Exit] for rank 0, whose exit the other ranks would otherwise take for its
// death. It lets them go first. Launches that are still queued are cancelled.
func Exit(status int) {
	if world := job.Load(); world != nil {
		e, _ := engine() // it is what leads
		if err := cmp.Or(e.Close(), world.Close()); err != nil {
			fmt.Fprintln(os.Stderr, "rank 0:", err)
			status = cmp.Or(status, 1)
		}
	}
	boot.Exit(status)
}

// untilSignal leaves signals alone again after the first, so that a second one kills.
func untilSignal(job context.Context) context.Context {
	ctx, restore := signal.NotifyContext(job, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore)
	return causeContext{ctx}
}

// A causeContext tells why it has ended through Err, which is what launches report.
type causeContext struct{ context.Context }

func (c causeContext) Err() error {
	err := c.Context.Err()
	if err == nil {
		return nil
	} else if _, lost := errors.AsType[*pgas.RankError](err); lost {
		return err
	}
	return fmt.Errorf("%w: %w", err, context.Cause(c.Context))
}

func exitSoonAfter(ctx context.Context, world *pgas.Team) (stop func() bool) {
	const grace = 3 * time.Second
	return context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		fmt.Fprintf(os.Stderr, "rank %d: %v\n", world.Rank(), context.Cause(ctx))
		world.Abort(context.Cause(ctx))
		boot.Exit(1)
	})
}

func serve(ctx context.Context, world *pgas.Team) error {
	own, err := openOwn()
	if err != nil {
		return err
	}
	crew.HoldEvents()
	stale.Trust() // rank 0 keeps stale kernels to itself, and this host's copy of the source tells nothing
	err = crew.Serve(ctx, world, own)
	if lost, ok := errors.AsType[*pgas.RankError](err); ok && lost.Rank == 0 && strings.HasPrefix(lost.Reason, "failed") {
		// Rank 0 has printed it, and should be the first whose exit the launcher sees.
		world.Abort(err)
		time.Sleep(100 * time.Millisecond)
		boot.Exit(1)
	}
	return err
}

func lead(ctx context.Context, world *pgas.Team, run func(context.Context) error) error {
	e, err := engine()
	if err != nil {
		return err
	}
	selector := os.Getenv("VOLLEY_DEVICE")
	auto := selector == "" || selector == "auto"
	if err := e.Lead(ctx, world, auto); err != nil {
		return err
	}
	defer job.Store(nil)
	if job.Store(world); auto {
		place.SetDefault(e)
	}
	if err := run(ctx); err != nil {
		return err
	}
	return cmp.Or(context.Cause(ctx), e.Close())
}

const name = "cluster"

// ownSelector names the device on which this rank computes.
func ownSelector() string {
	selector := os.Getenv("VOLLEY_DEVICE")
	if selector == name {
		return "auto"
	}
	return cmp.Or(strings.TrimPrefix(selector, name+":"), "auto")
}

func openOwn() (volley.Device, error) {
	if strings.Contains(ownSelector(), name) {
		return nil, fmt.Errorf("VOLLEY_DEVICE=%s: a cluster cannot be part of another device", os.Getenv("VOLLEY_DEVICE"))
	}
	return volley.Open(ownSelector())
}

var (
	job    atomic.Pointer[pgas.Team] // while this process leads one
	engine = sync.OnceValues(func() (*crew.Engine, error) {
		own, err := openOwn()
		if err != nil {
			return nil, err
		}
		return crew.New(own)
	})
)

func init() {
	driver.Register(clusterDriver{})
	if !boot.LooksLikeRankZero() {
		crew.HoldEvents()
	}
}

type clusterDriver struct{}

func (clusterDriver) Name() string { return name }

func (clusterDriver) Devices() []driver.Device {
	if job.Load() == nil {
		return nil
	}
	e, _ := engine() // it is what leads
	return []driver.Device{e}
}

func (clusterDriver) Open(which string) (driver.Device, error) {
	if which != "" && which != ownSelector() {
		return nil, fmt.Errorf("no device %q; each rank takes its own device from VOLLEY_DEVICE when it starts, so set it there", name+":"+which)
	}
	e, err := engine()
	if err != nil {
		return nil, err
	}
	return e, nil
}
