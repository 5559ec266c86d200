// Package local starts the ranks of a job on this host, and sees that none outlives it.
package local

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

const (
	// After a rank fails, the others have reportTime to notice and say so. Then they are asked to end.
	reportTime = 3 * time.Second
	// Ranks that have been asked to end are killed after exitTime.
	exitTime = 5 * time.Second
)

// A Failure is the end of a job that did not succeed.
type Failure struct {
	Status int // as a shell would give it
	Reason string
}

func (f *Failure) Error() string { return f.Reason }

type process struct {
	command *exec.Cmd
	news    *os.File // tells it of the first exit, and closes if this process dies; may be nil
	running bool
}

type job struct {
	ranks   []*process
	running int
	exits   chan int
	told    bool // whether the ranks have heard of an exit
	failure *Failure

	// The timer takes the job from one stage to the next.
	stage stage
	timer *time.Timer
}

type stage int

const (
	working stage = iota
	reporting
	ending
)

// Run starts n ranks of a program and waits for them. They share this process's
// output, and rank 0 has its input. The error is a *Failure if they all started.
func Run(n int, program string, args []string) error {
	// On Linux the ranks die with the thread that started them.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	signals := make(chan os.Signal, 8)
	for _, s := range forwarded {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup has its way
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	j := &job{exits: make(chan int, n), timer: time.NewTimer(time.Hour)}
	j.timer.Stop()
	environment := append(os.Environ(), fmt.Sprint("VOLLEY_SIZE=", n), "VOLLEY_ADDRESS=local", "VOLLEY_SECRET="+rand.Text())
	for rank := range n {
		command := exec.Command(program, args...)
		command.Env = append(environment[:len(environment):len(environment)], fmt.Sprint("VOLLEY_RANK=", rank))
		if err := j.start(command); err != nil {
			j.stage = ending
			j.signal(syscall.SIGKILL)
			j.supervise(signals)
			return err
		}
	}
	if j.supervise(signals); j.failure != nil {
		return j.failure
	}
	return nil
}

func (j *job) start(command *exec.Cmd) error {
	rank := len(j.ranks)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	news, err := start(command, rank == 0)
	if err != nil {
		return err
	}
	j.ranks = append(j.ranks, &process{command, news, true})
	j.running++
	go func() {
		_ = command.Wait()                           // ProcessState tells
		signalRank(command.Process, syscall.SIGKILL) // what it has left behind
		j.exits <- rank
	}()
	return nil
}

func (j *job) supervise(signals <-chan os.Signal) {
	for j.running > 0 {
		select {
		case rank := <-j.exits:
			j.exited(rank)
		case s := <-signals:
			j.forward(s.(syscall.Signal))
		case <-j.timer.C:
			if j.stage == reporting {
				j.end(syscall.SIGTERM)
			} else {
				j.signal(syscall.SIGKILL)
			}
		}
	}
}

func (j *job) exited(rank int) {
	p := j.ranks[rank]
	p.running = false
	j.running--
	status, how := outcome(p.command.ProcessState)
	if !j.told {
		j.told = true
		for _, other := range j.ranks {
			_, _ = fmt.Fprintln(other.news, rank, how) // it need not be listening
		}
	}
	_ = p.news.Close()
	// Ranks that have only noticed a failure exit with 1, and may be quicker than its cause.
	if status != 0 && j.stage != ending && (j.failure == nil || j.failure.Status == 1 && status != 1) {
		j.failure = &Failure{status, fmt.Sprint("rank ", rank, " ", how)}
	}
	if status != 0 && j.stage == working {
		j.stage = reporting
		j.timer.Reset(reportTime)
	}
}

const signalStatus = 128

func outcome(state *os.ProcessState) (status int, how string) {
	if w, ok := state.Sys().(syscall.WaitStatus); ok && w.Signaled() {
		return signalStatus + int(w.Signal()), fmt.Sprintf("was ended by signal %d (%v)", w.Signal(), w.Signal())
	}
	return state.ExitCode(), fmt.Sprint("exited with status ", state.ExitCode())
}

// forward passes a signal on. One that asks for an end also ends the job, and a second kills it.
func (j *job) forward(s syscall.Signal) {
	switch {
	case s != syscall.SIGINT && s != syscall.SIGTERM && s != syscall.SIGHUP && s != syscall.SIGQUIT:
		j.signal(s)
		follow(s)
	case j.stage == ending:
		j.signal(syscall.SIGKILL)
	default:
		if j.failure == nil {
			j.failure = &Failure{signalStatus + int(s), fmt.Sprintf("ended by signal %d (%v)", s, s)}
		}
		j.end(s)
	}
}

func (j *job) end(s syscall.Signal) {
	j.stage = ending
	j.signal(s)
	j.signal(resume) // a stopped rank would not act on it
	j.timer.Reset(exitTime)
}

func (j *job) signal(s syscall.Signal) {
	for _, p := range j.ranks {
		if p.running {
			signalRank(p.command.Process, s)
		}
	}
}
