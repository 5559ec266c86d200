package devtest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/prereq"
)

const oclgrindLibrary = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

// Drivers makes a child see the OpenCL drivers in these libraries and no others,
// with an empty cache of programs, and locks of its own.
func Drivers(t *testing.T, libraries ...string) []string {
	dir := t.TempDir()
	for i, library := range libraries {
		Check(os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".icd"), []byte(library+"\n"), 0o644))
	}
	return append(private(t), "OCL_ICD_VENDORS="+dir, "OCL_ICD_FILENAMES=")
}

func private(t *testing.T) []string {
	return []string{"VOLLEY_CACHE=" + t.TempDir(), "VOLLEY_LOCK_DIR=" + t.TempDir(), "VOLLEY_BINARIES=", "VOLLEY_DEVICE=", "VOLLEY_EXCLUSIVE="}
}

// PoCLLibrary returns the name of the system's PoCL.
func PoCLLibrary(t *testing.T) string {
	name, err := os.ReadFile("/etc/OpenCL/vendors/pocl.icd")
	if err != nil {
		prereq.Missing(t, "PoCL is missing; install pocl-opencl-icd")
	}
	return strings.TrimSpace(string(name))
}

// PoCL is a Setup for PoCL alone.
func PoCL(t *testing.T) []string { return Drivers(t, PoCLLibrary(t)) }

// TwoPoCLDevices is a Setup for two devices that are alike.
func TwoPoCLDevices(t *testing.T) []string {
	return append(PoCL(t), "POCL_DEVICES=pthread pthread")
}

// OclgrindLibrary returns the name of the simulator's driver.
func OclgrindLibrary(t *testing.T) string {
	if _, err := os.Stat(oclgrindLibrary); err != nil {
		prereq.Missing(t, "Oclgrind is missing; install oclgrind")
	}
	return oclgrindLibrary
}

// Oclgrind is a Setup for the simulator alone. It fails t if a kernel races or overruns.
func Oclgrind(t *testing.T) []string {
	env, findings := WatchedOclgrind(t)
	t.Cleanup(func() {
		if log := findings(); log != "" {
			t.Errorf("Oclgrind found:\n%.4000s", log)
		}
	})
	return env
}

// WatchedOclgrind also returns a way to read the log, the only place where findings show.
func WatchedOclgrind(t *testing.T) (env []string, findings func() string) {
	log := filepath.Join(t.TempDir(), "log")
	env = append(Drivers(t, OclgrindLibrary(t)), "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNIFORM_WRITES=1", "OCLGRIND_LOG="+log)
	return env, func() string {
		text, _ := os.ReadFile(log) // there is none if no context was made
		return strings.TrimSpace(string(text))
	}
}

// Intel is a Setup for Intel's CPU runtime alone.
func Intel(t *testing.T) []string {
	return Drivers(t, tool(t, "intel-opencl", "lib/intel-ocl-cpu/libintelocl.so", "lib/libintelocl.so"))
}

// FPGAEmulator is a Setup for Intel's emulator alone.
func FPGAEmulator(t *testing.T) []string {
	return Drivers(t, tool(t, "intel-fpga", "lib/intel-ocl-cpu/libintelocl_emu.so", "lib/libintelocl_emu.so"))
}

// tool finds one of some files in an environment that .ci/checks/devices installs.
func tool(t *testing.T, environment string, files ...string) string {
	cache, _ := os.UserCacheDir() // without one, nothing is found
	for _, file := range files {
		path := filepath.Join(cache, "volley-ci", environment, file)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	prereq.Missing(t, environment+" is missing; .ci/run devices installs it")
	return ""
}
