//go:build unix

package local

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

var forwarded = []os.Signal{
	syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGCONT,
}

const resume = syscall.SIGCONT

// start gives a rank a process group of its own, so that its children can be ended with it.
func start(command *exec.Cmd, takesInput bool) (news *os.File, err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(command.SysProcAttr)
	if takesInput {
		if err := connectInput(command); err != nil {
			return nil, err
		}
	}
	theirs, news, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	command.ExtraFiles, command.Env = []*os.File{theirs}, append(command.Env, "VOLLEY_LAUNCHER_FD=3")
	if err := errors.Join(command.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, news.Close())
	}
	return news, nil
}

// connectInput relays a terminal, which only this process's group may read.
func connectInput(command *exec.Cmd) error {
	if _, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP); err != nil {
		command.Stdin = os.Stdin
		return nil
	}
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGTTIN) // in the background, the input ends and the job goes on
	go func() {
		_, _ = io.Copy(input, os.Stdin)
		_ = input.Close()
	}()
	return nil
}

// signalRank fails only where nothing is left to signal.
func signalRank(p *os.Process, s syscall.Signal) { _ = syscall.Kill(-p.Pid, s) }

// follow stops this process along with its ranks.
func follow(s syscall.Signal) {
	if s == syscall.SIGTSTP {
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}
