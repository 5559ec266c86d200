// Sites times collectives on an emulated grid of three sites, beside MPI and the simulator.
// Run it as root, from the top of the repository:
//
//	go run ./bench/sites
//
// The grid needs iproute2, vde-switch and vde-wirefilter; MPI needs micromamba and a C compiler.
// All ranks start a call at one instant, its time runs until the last has returned, and every result is checked.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/schedule"
	"github.com/volley-hpc/volley/internal/sim"
	"github.com/volley-hpc/volley/internal/wide"
	"github.com/volley-hpc/volley/pgas"
)

var (
	chosen    = flag.String("placements", strings.Join(placements, ","), "the orders of the ranks")
	withMPI   = flag.Bool("mpi", true, "time Open MPI and MPICH too")
	every     = flag.Bool("all", false, "time reduce, scatter, gather, allgather and barrier too")
	slowCalls = flag.Int("slow", 3, "broadcasts to time after slowing each other site's uplink")
)

const long = 4 << 20

func main() {
	if os.Getenv(rankVariable) != "" {
		pgas.Main(serve)
		return
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sites:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	names := strings.Split(*chosen, ",")
	for _, name := range names {
		if !slices.Contains(placements, name) {
			return fmt.Errorf("unknown placement %q; there are %v", name, placements)
		}
	}
	if *withMPI {
		if err := installMPIs(); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	g, err := gridUp(ctx, ".ci/testgrid", wideArea...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.down()) }()
	for _, name := range names {
		hosts := place(name)
		fmt.Printf("\n%s: %v\n%-12s %-10s %8s %10s %10s %8s\n", name, hosts, "", "call", "bytes", "median ms", "simulated", "copies")
		if err := timeVolley(g, hosts); err != nil {
			return err
		}
		for i := 0; *withMPI && i < len(mpis); i++ {
			if err := timeMPI(g, hosts, mpis[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// row prints the median time of a call, and the copies of its message on the busiest direction of any uplink.
func row(j *job, library string, op, bytes, calls int, simulated string) error {
	var times, copies []float64
	for range calls {
		t, err := j.call(op, bytes, 0)
		if err != nil {
			return err
		}
		times, copies = append(times, j.slowest(t, 0)), append(copies, slices.Max(append(t.copies, 0)))
	}
	busiest := ""
	if median(copies) > 0 {
		busiest = fmt.Sprintf("%.2f", median(copies))
	}
	fmt.Printf("%-12s %-10s %8d %10.1f %10s %8s\n", library, opNames[op], bytes, median(times), simulated, busiest)
	return nil
}

// model returns the simulator's picture of the grid.
func model() *sim.Grid {
	return sim.NewGrid(gridSites, siteHosts, 1, sim.Goodput(wide.Link{Latency: 0.01, PerByte: 8 / 100e6}))
}

// hostCosts are the seconds that the machine beneath the grid adds. No uplink has a part in them.
type hostCosts struct {
	start float64 // from the agreed instant until the last rank has woken
	hop   float64 // of 8 bytes from one host of a site to the others
}

func measureHosts(j *job) (hostCosts, error) {
	var medians []float64
	for _, op := range []int{nothing, broadcastInSite} {
		var times []float64
		for range 9 {
			t, err := j.call(op, 8, 0)
			if err != nil {
				return hostCosts{}, err
			}
			times = append(times, j.slowest(t, 0)/1e3)
		}
		medians = append(medians, median(times))
	}
	return hostCosts{start: medians[0], hop: medians[1] - medians[0]}, nil
}

func (h hostCosts) predict(op, bytes int) string {
	g := model()
	g.Calibrate(h.hop)
	c := schedule.Call{Count: bytes / 8, Unit: 8, Op: []schedule.Op{
		schedule.Broadcast, schedule.AllReduce, schedule.Reduce, schedule.Scatter, schedule.Gather, schedule.AllGather, schedule.Barrier,
	}[op]}
	if op >= scatter {
		c.Count = max(c.Count/gridSites/siteHosts, 1)
	}
	return fmt.Sprintf("%.1f", 1e3*(h.start+g.Predict(c)))
}

func timeVolley(g *grid, hosts []host) error {
	j, err := g.startVolley(hosts)
	if err != nil {
		return err
	}
	costs, err := measureHosts(j)
	if err != nil {
		return err
	}
	for op := broadcast; op <= allReduce || *every && op <= barrier; op++ {
		err := row(j, "Volley", op, 8, 9, costs.predict(op, 8))
		if err == nil && op != barrier {
			err = row(j, "Volley", op, long, 5, costs.predict(op, long))
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("  the simulator is told that ranks wake in %.2f ms, and a hop inside a site takes %.2f ms\n", 1e3*costs.start, 1e3*costs.hop)
	fmt.Printf("  starting, joining and discovery: %.2f s, finding sites %v\n", j.started.Seconds(), j.sites)
	if err := timeNewRoots(j); err != nil {
		return err
	}
	if err := j.close(); err != nil {
		return err
	}
	for site := 1; site <= gridSites && *slowCalls > 0; site++ {
		if site != hosts[0].site {
			if err := timeSlowSite(g, hosts, site); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeNewRoots times 8 bytes from each root that has not been one. Splitting gets a practice round, which opens its connections.
func timeNewRoots(j *job) error {
	var medians []float64
	for _, op := range []int{broadcast, broadcastBySplitting, broadcastBySplitting} {
		var times []float64
		for root := 1; root < len(j.hosts); root++ {
			t, err := j.call(op, 8, root)
			if err != nil {
				return err
			}
			times = append(times, j.slowest(t, 0))
		}
		medians = append(medians, median(times))
	}
	fmt.Printf("  first broadcast from a new root: %.1f ms; by splitting teams: %.1f ms\n", medians[0], medians[2])
	return nil
}

// timeSlowSite times the broadcasts that follow a tenfold slowing of one site's uplink, at the other sites.
func timeSlowSite(g *grid, hosts []host, site int) error {
	j, err := g.startVolley(hosts)
	if err != nil {
		return err
	}
	uplink := fmt.Sprint("s", site)
	var times []float64
	var forwards bool // the site, in the chain that was planned
	for call := range 1 + *slowCalls {
		t, err := j.call(broadcast, long, 0)
		if err == nil && call == 0 {
			forwards = t.copies[2*(site-1)] > 0.5
			_, err = g.do("slow", uplink, "--rate", "10mbit")
		}
		if err != nil {
			return err
		}
		times = append(times, j.slowest(t, site))
	}
	fmt.Printf("  the other sites when %s slows to 10 Mbit/s: %.0f ms before, then %.0f; simulated, %.0f at first\n",
		uplink, times[0], times[1:], predictSlow(forwards))
	_, err = g.do("heal", uplink)
	return errors.Join(err, j.close())
}

// predictSlow returns the milliseconds until the other sites have a broadcast that was planned before a site slowed.
func predictSlow(forwards bool) float64 {
	slow := 2 // the model's chain runs through its sites in order
	if forwards {
		slow = 1
	}
	g, last := model(), 0.0
	g.Uplinks[slow] /= 10
	for rank, finish := range g.Relayed(g.Between.Plan(0, long), wide.Patient) {
		if g.Site[rank] != slow {
			last = max(last, finish)
		}
	}
	return 1e3 * last
}

func timeMPI(g *grid, hosts []host, m mpi) error {
	j, err := m.start(g, hosts)
	if err != nil {
		return err
	}
	for op := broadcast; op <= allReduce; op++ {
		if err := errors.Join(row(j, m.name, op, 8, 5, ""), row(j, m.name, op, long, 3, "")); err != nil {
			return err
		}
	}
	return j.close()
}
