//go:build linux

package cluster_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/volley-hpc/volley/internal/prereq"
)

// An example is a small run of a program, and the number that its output should end near.
type example struct {
	command, kernel string
	want, tolerance float64
}

var examples = []example{
	{"pi -darts 2000000", "throw", math.Pi, 0.005},
	{"dot -n 262144 -rounds 2", "dot", 70677.5, 0.5}, // 256 times the sum of i*(i&255)/2^18 for i below 1,024
	{"regression -make 100000 FOLDER/x.npy FOLDER/y.npy", "moments", 2, 0.01},
	{"heat -n 66 -steps 1 -every 1 -checkpoints FOLDER", "diffuse", 66*66*100 + 64*64*12.5, 0},
	{"heat -n 66 -steps 9 -every 4 -checkpoints FOLDER", "diffuse", 0, math.Inf(1)},
	{"cg -side 72", "multiply", 0.07367, 0.0001}, // the centre of the continuous solution
	{"kmeans -points 100000", "assign", 15, 0.05},
}

// run returns the example's output, and checks that every rank computed a share.
func (e example) run(t *testing.T, l launcher, ranks int, folder string) string {
	t.Helper()
	words, trace := strings.Fields(strings.ReplaceAll(e.command, "FOLDER", folder)), filepath.Join(folder, "trace.json")
	text := l.start(t, ranks, append([]string{"VOLLEY_TRACE=" + trace, binary(t, words[0])}, words[1:]...)...).succeeds()
	items, total := launches(t, trace, e.kernel), 0
	shares := make([]int, ranks)
	for rank := range shares {
		for _, n := range items[rank] {
			shares[rank], total = shares[rank]+n, total+n
		}
	}
	for rank, share := range shares {
		if share == 0 || share < total/ranks/4 {
			t.Errorf("%s on %d ranks: rank %d ran %d of %d items", e.command, ranks, rank, share, total)
		}
	}
	return text
}

// outputs runs all the examples. The second run of heat goes on from the first's checkpoint.
func outputs(t *testing.T, l launcher, ranks int) (texts []string) {
	folder := t.TempDir()
	for _, e := range examples {
		texts = append(texts, e.run(t, l, ranks, folder))
	}
	return texts
}

func gridLauncher(t *testing.T) launcher {
	script, err := filepath.Abs("../.ci/testgrid")
	must(t, err)
	grid := launcher{"env", fmt.Sprint("TESTGRID_NAME=cluster", os.Getpid()), script}
	do := func(args ...string) string {
		output, err := exec.Command(grid[0], slices.Concat(grid[1:], args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("testgrid %v: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	do("up", "2x2")
	t.Cleanup(func() { do("down") })
	return append(grid, "exec", "s1h1", "mpirun.mpich", "-launcher", "ssh", "-launcher-exec", do("agent"), "-hosts", do("hosts", "--csv", "--rr"))
}

func TestExamplesGiveTheSameBitsEverywhere(t *testing.T) {
	needJobs(t)
	want := outputs(t, volleyRun(t), 1)
	for i, e := range examples {
		words := strings.Fields(want[i])
		if got, err := strconv.ParseFloat(words[len(words)-1], 64); err != nil || math.Abs(got-e.want) > e.tolerance {
			t.Errorf("%s printed %q, want about %v", e.command, want[i], e.want)
		}
	}
	if unbroken := examples[4].run(t, volleyRun(t), 2, t.TempDir()); unbroken != want[4] {
		t.Errorf("heat gave %q after a restart, and %q without", want[4], unbroken)
	}

	for name, find := range map[string]func(*testing.T) launcher{
		"volley run": volleyRun,
		"MPICH":      func(t *testing.T) launcher { return launcher{prereq.Program(t, "mpirun.mpich", "mpich")} },
		"Open MPI": func(t *testing.T) launcher {
			return launcher{prereq.Program(t, "mpirun.openmpi", "openmpi-bin"), "--allow-run-as-root", "--oversubscribe"}
		},
		"srun": func(t *testing.T) launcher {
			if os.Getenv("VOLLEY_TEST_SLURM") == "" {
				prereq.Missing(t, "there is no Slurm for tests; run them under .ci/with-slurm")
			}
			return launcher{"srun", "--overcommit", "--mpi=pmi2"}
		},
		"hosts": gridLauncher,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := find(t)
			for _, ranks := range []int{1, 2, 3, 5, 16} {
				for i, got := range outputs(t, l, ranks) {
					if got != want[i] {
						t.Errorf("%s on %d ranks printed %q, want %q", examples[i].command, ranks, got, want[i])
					}
				}
			}
		})
	}
}

func TestSavesAcrossHostsLeaveNothingBehind(t *testing.T) {
	needJobs(t)
	interruptSaves(t, gridLauncher(t), 4, interruptAll, func(_ *job, pids []int) error { return syscall.Kill(pids[3], syscall.SIGTERM) })
}

// Without a shared file system, a file passes through rank 0.
func TestARankNeedNotSeeTheFiles(t *testing.T) {
	needJobs(t)
	folder, l := t.TempDir(), gridLauncher(t)
	program := []string{binary(t, "regression"), "-make", "100000", folder + "/x.npy", folder + "/y.npy"}
	hide := `if [ "$PMI_RANK" = 2 ]; then exec unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' ` + folder + ` "$@"; fi; exec "$@"`
	if got, want := l.start(t, 3, append([]string{"sh", "-c", hide, "sh"}, program...)...).succeeds(), volleyRun(t).start(t, 1, program...).succeeds(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
