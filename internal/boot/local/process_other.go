//go:build !unix

package local

import (
	"os"
	"os/exec"
	"syscall"
)

var forwarded = []os.Signal{syscall.SIGINT, syscall.SIGTERM}

const resume = syscall.Signal(0)

func start(command *exec.Cmd, takesInput bool) (news *os.File, err error) {
	if takesInput {
		command.Stdin = os.Stdin
	}
	return nil, command.Start()
}

// signalRank can only kill. The console gives Ctrl-C to every rank itself.
func signalRank(p *os.Process, s syscall.Signal) {
	if s == syscall.SIGKILL || s == syscall.SIGTERM {
		_ = p.Kill()
	}
}

func follow(syscall.Signal) {}
