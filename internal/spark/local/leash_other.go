//go:build !unix

package local

import (
	"errors"
	"os"
	"os/exec"
)

func leashed(*os.File, []string) (*exec.Cmd, error) {
	return nil, errors.New("workers need Linux or macOS, so a local Spark cannot serve; set SPARK_REMOTE to a server's sc:// address")
}

func killGroup(*os.Process) {}
