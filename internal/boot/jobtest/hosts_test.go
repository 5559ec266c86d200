//go:build linux

package jobtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A grid is three emulated hosts, s1h1 to s1h3. As container hosts do, they all have one bridge address, which comes first.
type grid struct {
	t      *testing.T
	script string
}

var gridHosts = []string{"s1h1", "s1h2", "s1h3"}

func newGrid(t *testing.T) grid {
	needLaunchers(t)
	script, err := filepath.Abs("../../../.ci/testgrid")
	must(t, err)
	t.Setenv("TESTGRID_NAME", fmt.Sprint("jobs", os.Getpid()))
	g := grid{t, script}
	g.do("up", "1x3")
	t.Cleanup(func() { g.do("down") })
	for _, host := range gridHosts {
		g.do("exec", host, "ip", "address", "add", "172.17.0.1/16", "dev", "lo")
	}
	return g
}

func (g grid) do(args ...string) string {
	g.t.Helper()
	output, err := exec.Command(g.script, args...).CombinedOutput()
	if err != nil {
		g.t.Fatalf("testgrid %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (g grid) on(host string, args []string) []string {
	return append([]string{g.script, "exec", host}, args...)
}

// mpirun places two ranks on each host.
func (g grid) mpirun(l launcher, program []string) []string {
	hosts := g.do("hosts", "--csv", "--slots", "2")
	remote := []string{"-launcher", "ssh", "-launcher-exec", g.do("agent"), "-hosts", hosts}
	if l.isOpenMPI() {
		remote = []string{"--mca", "plm_rsh_agent", g.do("agent"), "--bind-to", "none", "--host", hosts,
			"--mca", "oob_tcp_if_include", "eth0", "--mca", "btl_tcp_if_include", "eth0", "--mca", "mpi_yield_when_idle", "1"}
	}
	l.command = slices.Concat(l.command, remote)
	return g.on(gridHosts[0], l.run(2*len(gridHosts), program))
}

// onGrid keeps the MPI library off shared memory, which would join the emulated hosts.
func onGrid(transport, scenario string) []string {
	return append([]string{"env", "VOLLEY_TRANSPORT=" + transport, "UCX_NET_DEVICES=eth0", "UCX_TLS=tcp,self"}, program(scenario)...)
}

func TestLaunchersSpanHosts(t *testing.T) {
	g := newGrid(t)
	each(t, mpiLaunchers(t)[:2], func(t *testing.T, l launcher) {
		for _, transport := range []string{"auto", "mpi"} {
			j := newJob(t).launch(g.mpirun(l, onGrid(transport, "describe"))...).succeeds(6)
			j.allSaid(6, "mpi", fmt.Sprint(transport == "mpi"))
			for rank := range 6 {
				if host := j.said(rank, "host"); host != strconv.Itoa(rank/2) {
					t.Errorf("rank %d is on host %s", rank, host)
				}
			}
		}
	})
}

// In MPI_Finalize, about one in ten of these jobs would hang under Debian 12's MPICH.
func TestJobsThroughMPICHAlwaysEnd(t *testing.T) {
	g := newGrid(t)
	job := g.mpirun(mpiLaunchers(t)[0], onGrid("mpi", "work"))
	for range 25 {
		newJob(t).launch(job...).succeeds(6)
	}
}

func TestAHostWhoseNameResolvesToLoopback(t *testing.T) {
	g := newGrid(t)
	hosts := filepath.Join(t.TempDir(), "hosts")
	must(t, os.WriteFile(hosts, []byte("127.0.0.1 localhost\n127.0.1.1 s1h1\n"), 0o644))
	j := newJob(t)
	j.start(j.byHand(3, "s1h1:7000", func(rank int) []string {
		args := program("work")
		if rank == 0 {
			args = append([]string{"unshare", "--mount", "sh", "-c", `mount --bind "$0" /etc/hosts && exec "$@"`, hosts}, args...)
		}
		return g.on(gridHosts[rank], args)
	})...).succeeds(3)
}

func TestTasksOnSeveralHostsMeetThroughAFile(t *testing.T) {
	g := newGrid(t)
	j := newJob(t, "HOME="+t.TempDir(), "SLURM_JOB_ID=7", "SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=3", "SLURM_STEP_NUM_NODES=3")
	for rank, host := range gridHosts {
		j.start(j.command([]string{fmt.Sprint("SLURM_PROCID=", rank)}, g.on(host, program("work"))...))
	}
	j.succeeds(3)
}

func TestEveryRankNamesOneThatIsCutOff(t *testing.T) {
	g := newGrid(t)
	j := newJob(t, fmt.Sprint("VOLLEY_TIMEOUT=", shortTimeout))
	placement := []int{0, 1, 0, 2, 2}
	j.start(j.byHand(len(placement), "s1h1:7000", func(rank int) []string { return g.on(gridHosts[placement[rank]], program("spin")) })...)
	j.pids(len(placement))
	g.do("cut", gridHosts[1])
	j.blame(1)
	j.fails(1, "cut off")
}
