package main

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestVmathAndLibmvecAgree(t *testing.T) {
	device, err := volley.Open("cpu:avx2")
	if err != nil || runtime.GOOS != "linux" || exec.CommandContext(t.Context(), "gcc", "--version").Run() != nil {
		t.Skip("this needs AVX2, Linux and gcc")
	}
	for _, c := range contests {
		if err := c.run(t.Context(), device, t.TempDir(), 1); err != nil {
			t.Error(err)
		}
	}
}
