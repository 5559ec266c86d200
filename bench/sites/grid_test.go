package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/prereq"
	"github.com/volley-hpc/volley/pgas"
)

var onGrid = flag.Bool("grid", false, "run jobs on an emulated grid, which needs root")

func TestMain(m *testing.M) {
	if os.Getenv(rankVariable) != "" {
		pgas.Main(serve)
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newGrid(t *testing.T, links ...string) *grid {
	if !*onGrid {
		t.Skip("needs -grid")
	}
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		prereq.Missing(t, "the grid needs root on Linux")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	g, err := gridUp(ctx, "../../.ci/testgrid", links...)
	must(t, err)
	t.Cleanup(func() { must(t, g.down()) })
	return g
}

func (g *grid) mustStart(t *testing.T, placement string, env ...string) *job {
	t.Helper()
	j, err := g.startVolley(place(placement), env...)
	must(t, err)
	return j
}

func (j *job) mustCall(t *testing.T, op, bytes, root int) timing {
	t.Helper()
	result, err := j.call(op, bytes, root)
	must(t, err)
	return result
}

func (j *job) foundItsSites() bool {
	for a := range j.hosts {
		for b := range a {
			if (j.sites[a] == j.sites[b]) != (j.hosts[a].site == j.hosts[b].site) {
				return false
			}
		}
	}
	return true
}

// headers is what Ethernet, IP, TCP, TLS and acknowledgements may add.
const headers = 1.12

// expectCopies makes a call until the uplinks carry what they should. It allows for a few calls
// that do not, since a stall of the machine rightly rouses the second tree.
func (j *job) expectCopies(t *testing.T, op, root int, what string, good func(copies []float64) bool) {
	t.Helper()
	var seen [][]float64
	for range 5 {
		copies := j.mustCall(t, op, long, root).copies
		if seen = append(seen, copies); good(copies) {
			t.Logf("%s from %d, copies out and in by site: %.2f", opNames[op], root, seen)
			return
		}
	}
	t.Errorf("%s from %d: want %s; the copies out and in by site were %.2f", opNames[op], root, what, seen)
}

func TestEachUplinkCarriesTheLeastPossible(t *testing.T) {
	g := newGrid(t, wideArea...)
	for i, placement := range placements {
		t.Run(placement, func(t *testing.T) {
			j := g.mustStart(t, placement)
			if !j.foundItsSites() {
				t.Fatalf("found sites %v for %v", j.sites, j.hosts)
			}
			for op, least := range []float64{broadcast: 1, allReduce: 4.0 / 3, reduce: 1, scatter: 2.0 / 3, gather: 2.0 / 3, allGather: 2.0 / 3} {
				j.expectCopies(t, op, 4*i, fmt.Sprintf("%.2f on the busiest", least), func(copies []float64) bool {
					return least <= slices.Max(copies) && slices.Max(copies) <= least*headers
				})
			}
			must(t, j.close())
		})
	}
}

func TestASlowSiteIsRoutedRound(t *testing.T) {
	g := newGrid(t, wideArea...)
	j := g.mustStart(t, "round-robin")
	// The site in the middle of the chain is the one that both receives and sends a copy.
	middle := 2
	j.expectCopies(t, broadcast, 0, "a chain", func(copies []float64) bool {
		if copies[4] > copies[2] {
			middle = 3
		}
		return copies[0] < headers
	})
	_, err := g.do("slow", fmt.Sprint("s", middle), "--rate", "10mbit")
	must(t, err)
	first := j.mustCall(t, broadcast, long, 0)
	if others, all := j.slowest(first, middle), j.slowest(first, 0); others > 0.7*all {
		t.Errorf("the other sites waited for the slow one: %.0f ms of %.0f", others, all)
	}
	j.expectCopies(t, broadcast, 0, "the slow site last in a chain", func(copies []float64) bool {
		return copies[0] < headers && copies[2*(middle-1)] < 0.1
	})
	must(t, j.close())
}

func TestACutUplinkIsAnErrorOnEveryRank(t *testing.T) {
	g := newGrid(t, wideArea...)
	j := g.mustStart(t, "block", "VOLLEY_TIMEOUT=4s")
	_, err := fmt.Fprintln(j.orders, broadcast, 8*long, 0)
	must(t, err)
	time.Sleep(time.Second)
	_, err = g.do("cut", "s2")
	must(t, err)
	if _, err = j.answer(); err == nil {
		t.Fatal("the broadcast succeeded")
	}
	t.Log(err)
	for rank, log := range j.logs {
		lost := "[3-5]"
		if j.hosts[rank].site == 2 {
			lost = "[0-26-8]"
		}
		if j.processes[rank].ProcessState.ExitCode() != 1 || !regexp.MustCompile(`: rank `+lost+` `).Match(log.Bytes()) {
			t.Errorf("rank %d does not name a rank beyond the cut: %v: %s", rank, j.processes[rank].ProcessState, log)
		}
	}
}

func TestSitesAreFoundByBandwidthAlone(t *testing.T) {
	g := newGrid(t, "--wan-rate", "50mbit")
	var found [][]float64
	for range 3 { // a machine too busy to tell rightly finds one site
		j := g.mustStart(t, "random")
		must(t, j.close())
		if found = append(found, j.sites); j.foundItsSites() {
			return
		}
	}
	t.Errorf("found sites %v for %v", found, place("random"))
}

func TestABusyMachineIsOneSiteWithTheSameBits(t *testing.T) {
	g := newGrid(t)
	var sums []float64
	for run := range 6 {
		busy, rest := context.WithCancel(t.Context())
		for range run * runtime.NumCPU() {
			must(t, g.command(busy, "exec", "s1h1", "sh", "-c", "while :; do :; done").Start())
		}
		j := g.mustStart(t, "round-robin")
		rest()
		if slices.Max(j.sites) != 0 {
			t.Errorf("run %d found sites %v", run, j.sites)
		}
		sums = append(sums, j.mustCall(t, floatSum, 8000, 0).ranks...)
		must(t, j.close())
	}
	if slices.Min(sums) != slices.Max(sums) {
		t.Errorf("the checksums of the ranks and runs differ: %.0f", sums)
	}
}

func TestATopologyFileReplacesDiscovery(t *testing.T) {
	g, file := newGrid(t, wideArea...), filepath.Join(t.TempDir(), "sites")
	const text = "\ufeffsite near s1h* s2h*\r\nsite far s3h1 s3h2 s3h3\r\nlink near far 10ms 100mbit\r\n"
	must(t, os.WriteFile(file, []byte(text), 0o600))
	j := g.mustStart(t, "round-robin", "VOLLEY_TOPOLOGY="+file)
	traffic, err := g.traffic()
	must(t, err)
	if want := []float64{0, 0, 1, 0, 0, 1, 0, 0, 1}; !slices.Equal(j.sites, want) || slices.Max(traffic) > 500e3 {
		t.Errorf("found sites %v, after %v bytes", j.sites, traffic)
	}
	must(t, j.close())

	must(t, os.WriteFile(file, []byte(text+"site far s4h1\r\n"), 0o600))
	_, err = g.startVolley(place("block"), "VOLLEY_TOPOLOGY="+file)
	if err == nil || strings.Count(err.Error(), `sites:4: unknown host "s4h1"`) != len(j.hosts) {
		t.Errorf("got %v", err)
	}
}
