//go:build linux

package cluster_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var jobs = flag.Bool("jobs", false, "run real jobs, also under MPI and Slurm and on emulated hosts; see .ci/checks/cluster")

var binaries = sync.OnceValues(func() (folder string, err error) {
	if folder, err = os.MkdirTemp("", "cluster-test"); err != nil {
		return "", err
	}
	packages := []string{"../cmd/volley", "./internal/program"}
	if *jobs {
		packages = append(packages, "../examples/cluster/...")
	}
	built = folder
	if output, err := exec.Command("go", append([]string{"build", "-o", folder}, packages...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return folder, nil
})

var built string

func TestMain(m *testing.M) {
	defer func() { _ = os.RemoveAll(built) }() // it is only temporary
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func binary(t *testing.T, name string) string {
	t.Helper()
	folder, err := binaries()
	must(t, err)
	return filepath.Join(folder, name)
}

func needJobs(t *testing.T) {
	if !*jobs {
		t.Skip("needs -jobs")
	}
}

// A launcher is a command line that lacks its number of ranks and its program.
type launcher []string

func volleyRun(t *testing.T) launcher { return launcher{binary(t, "volley"), "run"} }

// A job is a launcher that has been started.
type job struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// start gives each rank VOLLEY_DEVICE=cluster, and then the variables that the program's words may begin with.
func (l launcher) start(t *testing.T, ranks int, program ...string) *job {
	t.Helper()
	words := slices.Concat(l, []string{"-n", strconv.Itoa(ranks), "env", "VOLLEY_DEVICE=cluster"}, program)
	j := &job{t: t, command: exec.CommandContext(t.Context(), words[0], words[1:]...), ended: make(chan struct{})}
	j.command.Stdout, j.command.Stderr, j.command.WaitDelay = &j.stdout, &j.stderr, 10*time.Second
	j.command.Cancel = func() error { return j.command.Process.Signal(os.Interrupt) }
	must(t, j.command.Start())
	go func() {
		_ = j.command.Wait() // its state is looked at
		close(j.ended)
	}()
	t.Cleanup(func() { <-j.ended })
	return j
}

const patience = 2 * time.Minute

func (j *job) wait(success bool) (stdout string) {
	j.t.Helper()
	select {
	case <-j.ended:
	case <-time.After(patience):
		j.t.Fatalf("%v has not ended:\n%s%s", j.command.Args, &j.stdout, &j.stderr)
	}
	if j.command.ProcessState.Success() != success {
		j.t.Fatalf("%v: %v\n%s%s", j.command.Args, j.command.ProcessState, &j.stdout, &j.stderr)
	}
	return j.stdout.String()
}

func (j *job) succeeds() (stdout string) { j.t.Helper(); return j.wait(true) }

func (j *job) fails(text string) {
	j.t.Helper()
	if j.wait(false); !strings.Contains(j.stderr.String(), text) {
		j.t.Errorf("missing %q in:\n%s", text, &j.stderr)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// pids waits until the program has started its work, and returns its processes in the order in which they were made.
func (j *job) pids(ranks int) (pids []int) {
	j.t.Helper()
	before := regexp.MustCompile(`before (\d+)`)
	eventually(j.t, "the job has started", func() bool {
		text := j.stdout.String()
		return strings.Contains(text, "started") && len(before.FindAllString(text, -1)) == ranks
	})
	for _, match := range before.FindAllStringSubmatch(j.stdout.String(), -1) {
		pid, _ := strconv.Atoi(match[1])
		pids = append(pids, pid)
	}
	slices.Sort(pids)
	return pids
}

// launches returns, from a trace, the items of each launch of a kernel on each rank.
func launches(t *testing.T, path, kernel string) map[int][]int {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	var trace struct {
		TraceEvents []struct {
			Name, Cat string
			Pid       int
			Args      struct{ Items int }
		}
	}
	must(t, json.Unmarshal(text, &trace))
	items := map[int][]int{}
	for _, e := range trace.TraceEvents {
		if e.Cat == "launch" && e.Name == kernel {
			items[e.Pid] = append(items[e.Pid], e.Args.Items)
		}
	}
	return items
}
