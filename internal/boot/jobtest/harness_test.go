//go:build linux

package jobtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is for what should take a moment. It is far below the timeout that jobs get by default here.
const patience = 90 * time.Second

var self, _ = os.Executable()

// A transcript collects the output of a job's processes.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// A job is some processes that a test has started.
type job struct {
	t        *testing.T
	env      []string
	commands []*exec.Cmd
	transcript
}

func newJob(t *testing.T, env ...string) *job {
	foreign := regexp.MustCompile(`^(VOLLEY|PMI|PMIX|OMPI|SLURM_STEP)_|^GOMAXPROCS=`)
	inherited := slices.DeleteFunc(os.Environ(), foreign.MatchString)
	j := &job{t: t, env: slices.Concat(inherited, []string{"VOLLEY_TIMEOUT=10m"}, env)}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the job's output:\n" + j.String())
		}
	})
	return j
}

func (j *job) command(env []string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(j.t.Context(), patience)
	c := exec.CommandContext(ctx, args[0], args[1:]...)
	c.Env, c.Stdout, c.Stderr, c.WaitDelay = slices.Concat(j.env, env), j, j, time.Second
	j.t.Cleanup(func() {
		if cancel(); c.Process != nil && c.ProcessState == nil {
			_ = c.Wait()
		}
	})
	j.commands = append(j.commands, c)
	return c
}

func (j *job) start(commands ...*exec.Cmd) *job {
	for _, c := range commands {
		must(j.t, c.Start())
	}
	return j
}

// launch starts one command.
func (j *job) launch(args ...string) *job { return j.start(j.command(nil, args...)) }

func volleyRun(n int, args ...string) []string {
	return append([]string{self, "launch", strconv.Itoa(n)}, args...)
}

func program(scenario ...string) []string { return append([]string{self, "rank"}, scenario...) }

// byHand prepares the ranks of a job that has no launcher, so that nothing but they themselves can end them.
func (j *job) byHand(n int, address string, args func(rank int) []string) []*exec.Cmd {
	j.env = append(j.env, "VOLLEY_ADDRESS="+address, "VOLLEY_SECRET="+rand.Text(), fmt.Sprint("VOLLEY_SIZE=", n))
	for rank := range n {
		j.command([]string{fmt.Sprint("VOLLEY_RANK=", rank)}, args(rank)...)
	}
	return j.commands
}

func all(args []string) func(int) []string { return func(int) []string { return args } }

// status waits for a command, which must end by itself.
func (j *job) status(i int) int {
	j.t.Helper()
	c, began := j.commands[i], time.Now()
	if err := c.Wait(); errors.Is(err, exec.ErrWaitDelay) {
		j.t.Errorf("process %d has left others behind", i)
	}
	if time.Since(began) > patience/2 && c.ProcessState.ExitCode() == -1 {
		j.t.Fatalf("process %d did not end", i)
	}
	return c.ProcessState.ExitCode()
}

// succeeds waits for a job whose n ranks all work.
func (j *job) succeeds(n int) *job {
	j.t.Helper()
	for i := range j.commands {
		if status := j.status(i); status != 0 {
			j.t.Fatalf("process %d exited with %d", i, status)
		}
	}
	j.allSaid(n, "worked", strconv.Itoa(n))
	return j
}

// fails waits for a command that must fail and say why.
func (j *job) fails(i int, reason string) {
	j.t.Helper()
	if status := j.status(i); status == 0 || !strings.Contains(j.String(), reason) {
		j.t.Errorf("process %d exited with %d; it should fail with %q", i, status, reason)
	}
}

// said returns what a rank has printed under a key, with spaces between if it did so more than once.
func (j *job) said(rank int, key string) string {
	var values []string
	for line := range strings.Lines(j.String()) {
		if value, ok := strings.CutPrefix(line, fmt.Sprint(rank, " ", key, " ")); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return strings.Join(values, " ")
}

func (j *job) allSaid(n int, key, want string) {
	j.t.Helper()
	for rank := range n {
		if got := j.said(rank, key); got != want {
			j.t.Errorf("rank %d: %s %q, want %q", rank, key, got, want)
		}
	}
}

// blame checks that the other ranks of a job by hand name one, and exit.
func (j *job) blame(culprit int) {
	j.t.Helper()
	for rank := range j.commands {
		if rank != culprit && (j.status(rank) != 1 || j.said(rank, "blames") != strconv.Itoa(culprit)) {
			j.t.Errorf("rank %d blames %q, and exits with %d", rank, j.said(rank, "blames"), j.commands[rank].ProcessState.ExitCode())
		}
	}
}

// pids waits until n ranks have told theirs.
func (j *job) pids(n int) []int {
	pids := make([]int, n)
	for rank := range pids {
		eventually(j.t, "the ranks start", func() bool {
			pids[rank], _ = strconv.Atoi(j.said(rank, "pid"))
			return pids[rank] != 0
		})
	}
	return pids
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

func allGone(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, "the ranks are gone", func() bool {
			return syscall.Kill(pid, 0) != nil || strings.HasPrefix(statusField(strconv.Itoa(pid), "State"), "Z")
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
