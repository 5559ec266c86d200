//go:build unix

package local

import (
	"os"
	"os/exec"
	"syscall"
)

// leashed returns a command whose whole process group is terminated when a pipe ends.
func leashed(pipe *os.File, args []string) (*exec.Cmd, error) {
	const script = `(read -r _; kill 0) <&3 >/dev/null 2>&1 & exec "$@" 3<&-`
	command := exec.Command("/bin/sh", append([]string{"-c", script, "spark"}, args...)...)
	command.ExtraFiles = []*os.File{pipe}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command, nil
}

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // it fails only if they have all gone
}
