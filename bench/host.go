package main

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
)

var modelName = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)

// cpuName returns the CPU's name if the system tells it, and otherwise its architecture.
func cpuName(ctx context.Context) string {
	switch runtime.GOOS {
	case "linux":
		if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
			if match := modelName.FindSubmatch(info); match != nil {
				return string(match[1])
			}
		}
	case "darwin":
		if name, err := exec.CommandContext(ctx, "sysctl", "-n", "machdep.cpu.brand_string").Output(); err == nil {
			return strings.TrimSpace(string(name))
		}
	case "windows":
		if name := os.Getenv("PROCESSOR_IDENTIFIER"); name != "" {
			return name
		}
	}
	return runtime.GOARCH
}

// amd64Level is the GOAMD64 for the Go peer: v3, which fuses multiplies and adds, if this CPU runs it.
func amd64Level() string {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2 {
		return "v3"
	}
	return "v1"
}
