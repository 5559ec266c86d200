// Package pgastest runs the ranks of a job as goroutines of a test.
//
// They use the same transports as processes do, so the race detector, coverage and a debugger all see the real thing.
package pgastest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/boot"
	"github.com/volley-hpc/volley/pgas"
)

// An Option changes the job.
type Option func(*job)

type job struct {
	hosts, regions []int
	tcp            bool
	timeout        time.Duration
}

// TCP connects all ranks through the loopback interface, in place of shared memory.
func TCP() Option { return func(j *job) { j.tcp = true } }

// Hosts puts each rank on a pretended host, named host0, host1 and so on. Ranks share memory within a host, and use TCP between hosts.
func Hosts(hostOfRank ...int) Option { return func(j *job) { j.hosts = hostOfRank } }

// Regions puts each rank in a pretended NUMA region of its host.
func Regions(regionOfRank ...int) Option { return func(j *job) { j.regions = regionOfRank } }

// Timeout takes the place of VOLLEY_TIMEOUT.
func Timeout(d time.Duration) Option { return func(j *job) { j.timeout = d } }

// Run calls run on each of n ranks, as [pgas.Main] would, and fails the test if any rank fails.
func Run(t testing.TB, n int, run func(ctx context.Context, world *pgas.Team) error, options ...Option) {
	t.Helper()
	for rank, err := range Errors(t, n, run, options...) {
		if err != nil {
			t.Errorf("rank %d: %v", rank, err)
		}
	}
}

// Errors is like [Run], but returns each rank's outcome: its error or its panic, or else the error of closing the world.
func Errors(t testing.TB, n int, run func(ctx context.Context, world *pgas.Team) error, options ...Option) []error {
	t.Helper()
	var j job
	for _, option := range options {
		option(&j)
	}
	if n < 1 || j.hosts != nil && len(j.hosts) != n || j.regions != nil && len(j.regions) != n {
		t.Fatalf("pgastest: a job of %d ranks cannot have hosts %v and regions %v", n, j.hosts, j.regions)
	}
	config := pgas.Config{Size: n, Address: boot.LocalAddress, Secret: rand.Text(), Timeout: j.timeout}
	if j.hosts != nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		config.Address, config.Listener = listener.Addr().String(), listener
	}

	outcomes := make([]error, n)
	var ranks sync.WaitGroup
	for rank := range n {
		mine := config
		mine.Rank, config.Listener = rank, nil
		ranks.Go(func() { play(boot.Pretend(context.Background(), j.pretence(rank)), mine, run, &outcomes[rank]) })
	}
	ranks.Wait()
	return outcomes
}

func (j *job) pretence(rank int) boot.Pretence {
	p := boot.Pretence{TCP: j.tcp}
	if j.hosts != nil {
		p.Host = j.hosts[rank]
	}
	if j.regions != nil {
		p.Region = j.regions[rank]
	}
	return p
}

// play is one rank. It sets the outcome even if the goroutine exits, as it does in t.Fatal.
func play(ctx context.Context, config pgas.Config, run func(context.Context, *pgas.Team) error, outcome *error) {
	world, err := config.Join(ctx)
	if err != nil {
		*outcome = err
		return
	}
	*outcome = errors.New("its goroutine exited")
	defer func() {
		if value := recover(); value != nil {
			world.Abort(fmt.Errorf("panic: %v", value))
			*outcome = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		} else if *outcome != nil {
			world.Abort(*outcome)
		} else if err := world.Close(); !errors.Is(err, pgas.ErrClosed) {
			*outcome = err
		}
	}()
	*outcome = run(ctx, world)
}
