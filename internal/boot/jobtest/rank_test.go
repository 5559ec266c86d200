//go:build linux

package jobtest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/boot/local"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/pgas"
)

// TestMain is also a rank ("rank SCENARIO ARG") and volley run ("launch N PROGRAM ARG...").
func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) > 1 && args[0] == "rank":
		playRank(args[1], strings.Join(args[2:], ""))
	case len(args) > 2 && args[0] == "launch":
		n, _ := strconv.Atoi(args[1])
		if err := local.Run(n, args[2], args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			if failure, ok := errors.AsType[*local.Failure](err); ok {
				os.Exit(failure.Status)
			}
			os.Exit(1)
		}
	default:
		os.Exit(m.Run())
	}
}

// A rank prints lines of the form "RANK KEY VALUE".
type rank struct {
	*pgas.Team
	ctx context.Context
	arg string
}

func (r rank) say(key string, value ...any) {
	fmt.Print(r.Rank(), " ", key, " ", fmt.Sprintln(value...))
}

var scenarios = map[string]func(rank) error{
	"work": work, "describe": describe, "fail": fail, "spin": spin, "busy": busy, "tree": tree, "serve": serve, "signals": signals,
	"disagree": disagree,
}

func playRank(scenario, arg string) {
	if scenario == "absent" { // rank 1 exits, and never joins
		if cmp.Or(os.Getenv("VOLLEY_RANK"), os.Getenv("PMI_RANK"), os.Getenv("PMIX_RANK"), os.Getenv("SLURM_PROCID")) == "1" {
			return
		}
		scenario = "work"
	}
	pgas.Main(func(ctx context.Context, world *pgas.Team) error {
		r := rank{world, ctx, arg}
		err := scenarios[scenario](r)
		if lost, ok := errors.AsType[*pgas.RankError](err); ok {
			r.say("blames", lost.Rank)
		}
		return err
	})
}

// work checks a short and a long reduction, and a put.
func work(r rank) error {
	for _, n := range []int{1, 100_000} {
		v := make([]int64, n)
		for i := range v {
			v[i] = int64(r.Rank() + i)
		}
		if err := pgas.AllReduce(r.ctx, r.Team, v, v, pgas.Sum); err != nil {
			return err
		}
		for i, got := range v {
			if want := int64(r.Size()*i + r.Size()*(r.Size()-1)/2); got != want {
				return fmt.Errorf("element %d is %d, not %d", i, got, want)
			}
		}
	}
	s, err := pgas.Alloc[int](r.ctx, r.Team, 1<<18)
	if err != nil {
		return err
	}
	clear(s.Local())
	next, previous := (r.Rank()+1)%r.Size(), (r.Rank()+r.Size()-1)%r.Size()
	if err := errors.Join(r.Barrier(r.ctx), s.Put(r.ctx, next, 7, []int{r.Rank()}), r.Barrier(r.ctx)); err != nil {
		return err
	}
	if got := s.Local()[7]; got != previous {
		return fmt.Errorf("rank %d put %d", previous, got)
	}
	r.say("worked", r.Size())
	return s.Close(r.ctx)
}

// describe works, and tells what the process has been given.
func describe(r rank) error {
	if err := work(r); err != nil {
		return err
	}
	masks := map[string]bool{}
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if mask := statusField("self/task/"+thread.Name(), "Cpus_allowed_list"); mask != "" {
			masks[mask] = true
		}
	}
	for mask := range masks {
		r.say("cpus", mask)
	}
	r.say("threads", runtime.GOMAXPROCS(0))
	r.say("ports", listeningPorts()-inheritedPorts)
	r.say("host", fabric.OfTeam(r.Team).Places()[r.Rank()].Host)
	maps, _ := os.ReadFile("/proc/self/maps")
	r.say("mpi", strings.Contains(string(maps), "/libmpi"))
	return nil
}

func statusField(process, name string) string {
	status, _ := os.ReadFile("/proc/" + process + "/status")
	_, rest, _ := strings.Cut(string(status), name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// Hydra passes a listening socket of its own down to the ranks.
var inheritedPorts = listeningPorts()

// listeningPorts counts this process's listening sockets, other than local ones.
func listeningPorts() (n int) {
	files, _ := os.ReadDir("/proc/self/fd")
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		domain, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_DOMAIN)
		if listens, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN); listens == 1 && domain != syscall.AF_UNIX {
			n++
		}
	}
	return n
}

// fail has rank 1 go away in some manner, while the others go on.
func fail(r rank) error {
	var cancel func()
	r.ctx, cancel = context.WithTimeout(r.ctx, time.Hour)
	defer cancel()
	if r.Rank() == 4 && r.arg != "return" { // it learns of the failure between calls
		if err := r.Barrier(r.ctx); err != nil {
			return err
		}
		<-r.ctx.Done()
		return pgas.Send(r.ctx, r.Team, []int{1}, 0, 0)
	}
	if err := r.Barrier(r.ctx); err != nil || r.Rank() != 1 {
		return errors.Join(err, spin(r))
	}
	switch r.arg {
	case "panic":
		panic("a bug")
	case "error":
		return errors.New("bad input")
	case "exit":
		os.Exit(0)
	case "goexit":
		runtime.Goexit()
	case "kill":
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "stop":
		return errors.Join(syscall.Kill(os.Getpid(), syscall.SIGSTOP), spin(r))
	}
	return nil
}

// disagree has the last rank expect more than the root sends. Each rank exits on its first error, as with log.Fatal.
func disagree(r rank) error {
	err := pgas.Broadcast(r.ctx, r.Team, make([]int, 1+r.Rank()/(r.Size()-1)), 0)
	if err == nil {
		err = r.Close()
	}
	r.say("mismatch", errors.Is(err, pgas.ErrMismatch))
	os.Exit(0)
	return nil
}

// spin makes collective calls until one fails.
func spin(r rank) error {
	v := make([]float64, 10_000)
	for i := 0; ; i++ {
		if err := pgas.AllReduce(r.ctx, r.Team, v, v, pgas.Max); err != nil {
			return err
		}
		if i == 0 {
			r.say("pid", os.Getpid())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// busy keeps rank 1 away until the test has sent it a line. The others tell how much CPU time their wait took.
func busy(r rank) error {
	if err := r.Barrier(r.ctx); err != nil {
		return err
	}
	if r.Rank() == 1 {
		if _, err := bufio.NewReader(os.Stdin).ReadString('\n'); err != nil {
			return err
		}
	}
	before := cpuTime()
	err := r.Barrier(r.ctx)
	r.say("cpu", (cpuTime() - before).Milliseconds())
	return err
}

// tree checks that tree collectives open few lanes.
func tree(r rank) error {
	v := []int{r.Rank()}
	if err := errors.Join(r.Barrier(r.ctx), pgas.AllReduce(r.ctx, r.Team, v, v, pgas.Sum), pgas.Broadcast(r.ctx, r.Team, v, 0)); err != nil {
		return err
	}
	data, _ := fabric.OfTeam(r.Team).Lanes()
	if v[0] != r.Size()*(r.Size()-1)/2 || data > 4*bits.Len(uint(r.Size())) {
		return fmt.Errorf("the sum is %d, over %d lanes", v[0], data)
	}
	r.say("worked", r.Size())
	return nil
}

// serve has rank 1 compute, with no call of pgas, until rank 0 has counted its word up.
func serve(r rank) error {
	const count = 200
	s, err := pgas.Alloc[int64](r.ctx, r.Team, 1)
	for i := 0; i < count && r.Rank() == 0 && err == nil; i++ {
		_, err = s.FetchAdd(r.ctx, 1, 0, 1)
	}
	for err == nil && r.Rank() == 1 && atomic.LoadInt64(&s.Local()[0]) < count {
		continue
	}
	r.say("worked", r.Size())
	return err
}

// signals tells of each signal that it gets, and ends at none.
func signals(r rank) error {
	got := make(chan os.Signal, 8)
	signal.Notify(got, syscall.SIGINT, syscall.SIGUSR1)
	r.say("pid", os.Getpid())
	for s := range got {
		r.say(fmt.Sprint("signal", int(s.(syscall.Signal))), "came")
	}
	return nil
}
