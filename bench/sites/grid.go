package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A grid is three emulated sites of three hosts.
type grid struct {
	ctx    context.Context // ends its jobs
	script string
	name   string
	jobs   int
}

const gridSites, siteHosts = 3, 3

var (
	wideArea   = []string{"--wan-rate", "100mbit", "--wan-delay", "10ms"}
	placements = []string{"block", "round-robin", "random"}
)

func gridUp(ctx context.Context, script string, links ...string) (*grid, error) {
	g := &grid{ctx: ctx, script: script, name: fmt.Sprintf("sites-%d-%s", os.Getpid(), rand.Text()[:6])}
	_, err := g.do(append([]string{"up", fmt.Sprint(gridSites, "x", siteHosts)}, links...)...)
	return g, err
}

// down also kills whatever still runs on the grid.
func (g *grid) down() error {
	_, err := g.do("down")
	return err
}

func (g *grid) command(ctx context.Context, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, g.script, args...)
	c.Env, c.WaitDelay = append(os.Environ(), "TESTGRID_NAME="+g.name), time.Second
	return c
}

func (g *grid) do(args ...string) (string, error) {
	out, err := g.command(context.Background(), args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("testgrid %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// traffic returns the bytes so far on each uplink: site 1 out, site 1 in, site 2 out and so on.
func (g *grid) traffic() ([]float64, error) {
	out, err := g.do("stats")
	if err != nil {
		return nil, err
	}
	return numbers(slices.DeleteFunc(strings.Fields(out), func(word string) bool { return word[0] == 's' }))
}

func numbers(words []string) ([]float64, error) {
	values := make([]float64, len(words))
	for i, word := range words {
		var err error
		if values[i], err = strconv.ParseFloat(word, 64); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// A host is s{site}h{number}, both from 1.
type host struct{ site, number int }

func (h host) String() string { return fmt.Sprintf("s%dh%d", h.site, h.number) }

// place returns the host of each rank.
func place(placement string) []host {
	var hosts []host
	for i := range gridSites * siteHosts {
		h := host{i/siteHosts + 1, i%siteHosts + 1}
		if placement == "round-robin" {
			h = host{i%gridSites + 1, i/gridSites + 1}
		}
		hosts = append(hosts, h)
	}
	if placement == "random" {
		mathrand.New(mathrand.NewPCG(1, 2)).Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
	return hosts
}

// A job is running ranks that take orders, as serve describes.
type job struct {
	grid      *grid
	hosts     []host
	processes []*exec.Cmd
	logs      []*bytes.Buffer // each one's standard error
	orders    io.WriteCloser
	answers   *bufio.Reader

	sites   []float64 // as the job found them
	started time.Duration
}

// startVolley starts this program as a rank on each host.
func (g *grid) startVolley(hosts []host, env ...string) (*job, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	g.jobs++
	env = append(env, rankVariable+"=1", "VOLLEY_SECRET="+rand.Text(), fmt.Sprint("VOLLEY_SIZE=", len(hosts)),
		fmt.Sprint("VOLLEY_ADDRESS=", hosts[0], ":", 7000+g.jobs))
	var processes []*exec.Cmd
	for rank, h := range hosts {
		c := g.command(g.ctx, "exec", h.String(), self)
		c.Env = append(append(c.Env, env...), fmt.Sprint("VOLLEY_RANK=", rank))
		processes = append(processes, c)
	}
	return g.start(hosts, processes...)
}

// start runs some processes, of which the first takes the orders.
func (g *grid) start(hosts []host, processes ...*exec.Cmd) (*job, error) {
	orders, err := processes[0].StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := processes[0].StdoutPipe()
	if err != nil {
		return nil, err
	}
	j, began := &job{grid: g, hosts: hosts, orders: orders, answers: bufio.NewReader(answers)}, time.Now()
	for _, p := range processes {
		log := new(bytes.Buffer)
		p.Stderr = log
		if err := p.Start(); err != nil {
			return nil, err
		}
		j.processes, j.logs = append(j.processes, p), append(j.logs, log)
	}
	j.sites, err = j.answer()
	j.started = time.Since(began)
	return j, err
}

func (j *job) answer() ([]float64, error) {
	line, err := j.answers.ReadString('\n')
	if err != nil {
		return nil, errors.Join(errors.New("the job has ended"), j.close())
	}
	return numbers(strings.Fields(line))
}

// close ends the job, and returns what any process that failed had to say.
func (j *job) close() error {
	_ = j.orders.Close()
	var failures []error
	for i, p := range j.processes {
		if p.ProcessState == nil && p.Wait() != nil {
			failures = append(failures, fmt.Errorf("%v: %v: %s", j.hosts[i], p.ProcessState, bytes.TrimSpace(j.logs[i].Bytes())))
		}
	}
	return errors.Join(failures...)
}

// A timing is one call.
type timing struct {
	ranks  []float64 // milliseconds
	copies []float64 // of the message on each uplink, in the order of traffic
}

func (j *job) call(op, bytes, root int) (t timing, err error) {
	var before []float64
	counted := bytes >= 1<<20
	if counted {
		if before, err = j.grid.traffic(); err != nil {
			return t, err
		}
	}
	_, _ = fmt.Fprintln(j.orders, op, bytes, root) // a job that has ended says why in place of its answer
	if t.ranks, err = j.answer(); err != nil || !counted {
		return t, err
	}
	t.copies, err = j.grid.traffic()
	for i := range t.copies {
		t.copies[i] = (t.copies[i] - before[i]) / float64(bytes)
	}
	return t, err
}

// slowest returns the time of the last rank outside one site; 0 excepts none.
func (j *job) slowest(t timing, except int) float64 {
	last := 0.0
	for rank, took := range t.ranks {
		if j.hosts[rank].site != except {
			last = max(last, took)
		}
	}
	return last
}
