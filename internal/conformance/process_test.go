package conformance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/conformance/isa"
	"github.com/volley-hpc/volley/internal/testdevices"
)

func TestInstructionSets(t *testing.T) {
	var names []string
	for _, device := range volley.Devices() {
		if testdevices.IsBuiltIn(device) {
			names = append(names, device.Name())
		}
	}
	slices.Sort(names)
	t.Logf("instruction sets: %v", names)
	for _, selector := range append(names, "go", "cpu", "auto") {
		if _, err := volley.Open(selector); err != nil {
			t.Errorf("opening %s: %v", selector, err)
		}
	}
	for _, selector := range []string{"cpu:avx3", "abacus"} {
		if _, err := volley.Open(selector); err == nil {
			t.Errorf("opened %q", selector)
		}
	}
}

// TestDefaultDevice logs a digest by which processes can be compared.
func TestDefaultDevice(t *testing.T) {
	totals := floatTotals(target{t, volley.Default()})
	t.Logf("digest %x", sha256.Sum256([]byte(strings.Join(totals, "\n"))))
}

// rerun runs this test binary again, through wrapper if there is one, and returns its output.
func rerun(t *testing.T, wrapper, env []string, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("starts processes")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	line := slices.Concat(wrapper, []string{self, "-test.v"}, args)
	command := exec.CommandContext(t.Context(), line[0], line[1:]...)
	command.Env = append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if errors.Is(err, syscall.ENOEXEC) && wrapper == nil && runtime.GOARCH == "arm64" { // this process is emulated too
		return rerun(t, []string{"qemu-aarch64"}, env, args...)
	}
	if err != nil {
		t.Fatalf("%v %v: %v\n%s", env, line, err, output)
	}
	return string(output)
}

func TestEnvironmentChangesNoResult(t *testing.T) {
	digests := map[string][]string{}
	for _, device := range vectorDevices() {
		for _, threads := range []int{1, 3, 16} {
			env := []string{"VOLLEY_DEVICE=" + device.Name(), fmt.Sprint("VOLLEY_THREADS=", threads), "GOMAXPROCS=16"}
			tests := "-test.run=DefaultDevice|Concurrent"
			if threads == 3 {
				tests += "|Histogram|^TestCall" // Call runs on the default device
			}
			digest := regexp.MustCompile(`digest \w+`).FindString(rerun(t, nil, env, tests))
			digests[digest] = append(digests[digest], fmt.Sprint(env))
		}
	}
	if len(digests) > 1 || digests[""] != nil {
		t.Errorf("the float totals differ: %v", digests)
	}
}

func TestCallWorksOnTheGoDevice(t *testing.T) {
	rerun(t, nil, []string{"VOLLEY_DEVICE=go"}, "-test.run=^TestCall(Runs|Panics)|Empty")
}

func TestOneBinaryRunsOnOlderCPUs(t *testing.T) {
	emulator, err := exec.LookPath("qemu-x86_64")
	if err != nil || runtime.GOARCH != "amd64" {
		t.Skip("needs qemu-x86_64")
	}
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == "-race" || setting.Key == "GOAMD64" && setting.Value != "v1" {
			t.Skipf("a binary built with %s=%s needs more than these CPUs have", setting.Key, setting.Value)
		}
	}
	for model, want := range map[string]string{
		"Nehalem":       "[go]",
		"SandyBridge":   "[go]",
		"Haswell,-fma":  "[go]",
		"Haswell,-bmi2": "[go]",
		"Haswell":       "[cpu:avx2 go]",
	} {
		output := rerun(t, []string{emulator, "-cpu", model}, []string{"VOLLEY_DEVICE="},
			"-test.short", "-test.run=InstructionSets|DefaultDevice|Edges|^TestCallRuns")
		if !strings.Contains(output, "instruction sets: "+want) {
			t.Errorf("%s: want instruction sets %s in\n%s", model, want, output)
		}
	}
}

func TestEntriesKeepToTheirInstructionSets(t *testing.T) {
	if testing.Short() || !isa.Available() {
		t.Skip("needs GNU binutils for amd64")
	}
	if slices.ContainsFunc(driver.Drivers(), func(d driver.Driver) bool { return d.Name() == "opencl" }) {
		t.Skip("a driver brings in the system's linker, whose layout package isa cannot read")
	}
	self, err := os.Executable()
	if err == nil {
		err = isa.Check(t.Context(), self)
	}
	if err != nil {
		t.Error(err)
	}
}
