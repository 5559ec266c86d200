//go:build linux

package jobtest

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/prereq"
)

var (
	launchers = flag.Bool("launchers", false, "run jobs under MPICH, Open MPI and Slurm, and on separate hosts; see .ci/checks/pgas")
	moreMPI   = flag.String("mpi", "", "the prefixes of more installations of MPI, with commas between")
	static    = flag.String("static", "", "this test, built with the tag volley_static")
)

func needLaunchers(t *testing.T) {
	if !*launchers {
		t.Skip("needs -launchers")
	}
}

// A launcher is a command line that lacks its number of ranks and its program.
type launcher struct {
	name    string
	command []string
}

func (l launcher) run(n int, program []string) []string {
	return slices.Concat(l.command, []string{"-n", strconv.Itoa(n)}, program)
}

func (l launcher) isOpenMPI() bool { return slices.Contains(l.command, "--oversubscribe") }

func openMPI(name, path string) launcher {
	return launcher{name, []string{path, "--allow-run-as-root", "--oversubscribe"}}
}

func mpiLaunchers(t *testing.T) []launcher {
	needLaunchers(t)
	found := []launcher{
		{"MPICH", []string{prereq.Program(t, "mpirun.mpich", "mpich")}},
		openMPI("Open MPI", prereq.Program(t, "mpirun.openmpi", "openmpi-bin")),
	}
	for prefix := range strings.FieldsFuncSeq(*moreMPI, func(r rune) bool { return r == ',' }) {
		l := launcher{filepath.Base(prefix), []string{prefix + "/bin/mpiexec"}}
		if _, err := os.Stat(prefix + "/bin/ompi_info"); err == nil {
			l = openMPI(l.name, l.command[0])
		}
		found = append(found, l)
	}
	return found
}

// slurmLaunchers never uses a real cluster.
func slurmLaunchers(t *testing.T) (found []launcher) {
	needLaunchers(t)
	if os.Getenv("VOLLEY_TEST_SLURM") == "" {
		prereq.Missing(t, "there is no Slurm for tests; run them under .ci/with-slurm")
	}
	for _, plugin := range []string{"pmi2", "pmix", "none"} {
		found = append(found, launcher{"srun " + plugin, []string{"srun", "--mpi=" + plugin}})
	}
	return found
}

func each(t *testing.T, launchers []launcher, test func(*testing.T, launcher)) {
	for _, l := range launchers {
		t.Run(l.name, func(t *testing.T) { test(t, l) })
	}
}

func launchAndFail(t *testing.T, l launcher) {
	newJob(t).launch(l.run(3, program("describe"))...).succeeds(3).allSaid(3, "ports", "0")
	newJob(t, "VOLLEY_ADDRESS="+freeAddress(t), "VOLLEY_SECRET="+rand.Text()).launch(l.run(2, program("work"))...).succeeds(2)
	newJob(t).launch(l.run(1, program("work"))...).succeeds(1)
	newJob(t).launch(l.run(3, program("fail", "error"))...).fails(0, "rank 1: bad input")
	newJob(t).launch(l.run(3, program("fail", "kill"))...).fails(0, "")
	if slices.Contains(l.command, "--mpi=none") {
		l.command = append(l.command, "-K") // it cannot be asked to end a stopped task
	}
	frozen := newJob(t, "VOLLEY_TIMEOUT=3s").launch(l.run(3, program("fail", "stop"))...)
	newJob(t, "VOLLEY_TIMEOUT=2s").launch(l.run(3, program("absent"))...).fails(0, "")
	frozen.fails(0, "rank 1 is frozen")
}

func TestUnderMPILaunchers(t *testing.T) { each(t, mpiLaunchers(t), launchAndFail) }
func TestUnderSlurm(t *testing.T)        { each(t, slurmLaunchers(t), launchAndFail) }

func TestInsideASlurmAllocation(t *testing.T) {
	slurmLaunchers(t)
	output := filepath.Join(t.TempDir(), "output")
	j := newJob(t).launch("sbatch", "--wait", "-n", "2", "-o", output, "--wrap", strings.Join(program("work"), " "))
	j.status(0)
	if got, err := os.ReadFile(output); string(got) != "0 worked 1\n" {
		t.Errorf("a batch script's lone process printed %q, %v", got, err)
	}
	for _, l := range mpiLaunchers(t)[:2] {
		newJob(t).launch(append([]string{"salloc", "-n", "3"}, l.run(3, program("work"))...)...).succeeds(3)
	}
}

func TestAStaticBuildJoinsUnderEveryLauncher(t *testing.T) {
	launchers := append(mpiLaunchers(t), slurmLaunchers(t)...)
	if *static == "" {
		prereq.Missing(t, "needs -static")
	}
	each(t, launchers, func(t *testing.T, l launcher) {
		newJob(t).launch(l.run(3, []string{*static, "rank", "work"})...).succeeds(3)
	})
}

func TestMessagesThroughTheMPILibrary(t *testing.T) {
	launchers := mpiLaunchers(t)
	each(t, launchers, func(t *testing.T, l launcher) {
		for _, encrypt := range []string{"on", "off"} {
			newJob(t, "VOLLEY_TRANSPORT=mpi-only", "VOLLEY_ENCRYPT="+encrypt).launch(l.run(3, program("describe"))...).succeeds(3).allSaid(3, "mpi", "true")
		}
		newJob(t, "VOLLEY_TRANSPORT=mpi-only").launch(l.run(2, program("fail", "error"))...).fails(0, "rank 1: bad input")
	})
	t.Run("the wrong library", func(t *testing.T) {
		newJob(t, "VOLLEY_TRANSPORT=mpi", "VOLLEY_MPI_LIBRARY=libmpich.so.12").launch(launchers[1].run(2, program("work"))...).fails(0, "the launcher's own library")
	})
}

func TestSharedMemoryNeedsNoDevShm(t *testing.T) {
	needLaunchers(t)
	for _, mount := range []string{"-o size=1m none /dev/shm", "-o ro none /dev/shm", "none /dev"} {
		script := fmt.Sprintf(`mount -t tmpfs %s && : >>/dev/null && exec "$@"`, mount)
		newJob(t).launch(append([]string{"unshare", "--mount", "sh", "-c", script, "sh"}, volleyRun(3, program("work")...)...)...).succeeds(3)
	}
}
