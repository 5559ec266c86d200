package devlock_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/devlock"
	"github.com/volley-hpc/volley/internal/devtest"
)

// answer prints a line for the parent, and stays until it is killed.
func answer(line any) {
	fmt.Println("answer:", line)
	_, _ = io.ReadAll(os.Stdin)
}

// start runs the test in a child, and returns a way to get its answer.
func start(t *testing.T) (*exec.Cmd, func() string) {
	cmd := devtest.Command(t)
	devtest.Must(cmd.StdinPipe())
	lines := bufio.NewScanner(devtest.Must(cmd.StdoutPipe()))
	devtest.Check(cmd.Start())
	t.Cleanup(func() { kill(cmd) })
	return cmd, func() string {
		for lines.Scan() {
			if text, ok := strings.CutPrefix(lines.Text(), "answer: "); ok {
				return text
			}
		}
		t.Fatal("the child gave no answer")
		return ""
	}
}

func kill(cmd *exec.Cmd) { _, _ = cmd.Process.Kill(), cmd.Wait() }

func TestProcessesSpreadAndFillTheSeatOfOneThatDied(t *testing.T) {
	if devtest.IsChild(t) {
		first := devlock.Choose("a", "b", "c")
		if again := devlock.Choose("a", "b", "c"); again != first {
			answer("a change of mind")
		}
		answer(first)
		return
	}
	t.Setenv("VOLLEY_LOCK_DIR", t.TempDir())
	answers, on := map[*exec.Cmd]func() string{}, map[string][]*exec.Cmd{}
	for range 6 {
		cmd, answer := start(t)
		answers[cmd] = answer
	}
	for cmd, answer := range answers {
		device := answer()
		on[device] = append(on[device], cmd)
	}
	if len(on["0"]) != 2 || len(on["1"]) != 2 || len(on["2"]) != 2 {
		t.Fatalf("want two processes on each device, got %v", on)
	}
	kill(on["2"][0])
	if _, answer := start(t); answer() != "2" {
		t.Error("a new process did not take the device that has room")
	}
}

func TestAKilledHolderEndsItsTurn(t *testing.T) {
	if devtest.IsChild(t) {
		defer devtest.Must(devlock.Wait(t.Context(), "fpga")).End()
		answer("mine")
		return
	}
	t.Setenv("VOLLEY_LOCK_DIR", t.TempDir())
	holder, answer := start(t)
	answer()
	devtest.Must(devlock.Wait(t.Context(), "another")).End()
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := devlock.Wait(brief, "fpga"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("during another's turn, Wait gave %v", err)
	}
	kill(holder)
	devtest.Must(devlock.Wait(t.Context(), "fpga")).End()
}

func TestAGreedyHolderLetsAnotherIn(t *testing.T) {
	t.Setenv("VOLLEY_LOCK_DIR", t.TempDir())
	turn, served := devtest.Must(devlock.Wait(t.Context(), "fpga")), make(chan bool, 1)
	go func() {
		defer devtest.Must(devlock.Wait(t.Context(), "fpga")).End()
		served <- true
	}()
	for turns := 0; len(served) == 0; turns++ {
		if turns == 200 {
			t.Fatal("the other never got a turn")
		}
		time.Sleep(20 * time.Millisecond)
		turn.End()
		turn = devtest.Must(devlock.Wait(t.Context(), "fpga"))
	}
	turn.End()
}

func TestWithoutADirectory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	devtest.Check(os.WriteFile(file, nil, 0o644))
	t.Setenv("VOLLEY_LOCK_DIR", file)
	if got, want := devlock.Choose("x", "y"), os.Getpid()%2; got != want {
		t.Errorf("chose %d, want %d", got, want)
	}
	_, err := devlock.Wait(t.Context(), "x")
	devtest.WantError(t, err, "VOLLEY_LOCK_DIR", file)
}
