// Package devtest tests accelerator APIs. It runs tests in child processes that see chosen
// drivers, for a process loads its drivers once, and holds one suite for every device.
package devtest

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const childVariable = "VOLLEY_TEST_CHILD"

// IsChild reports whether this process was started for t, or for a test within it.
func IsChild(t *testing.T) bool {
	name := os.Getenv(childVariable)
	return name == t.Name() || strings.HasPrefix(name, t.Name()+"/")
}

// Command returns a process that runs t alone, with more in its environment.
// It is killed when t ends.
func Command(t *testing.T, env ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var pattern []string
	for name := range strings.SplitSeq(t.Name(), "/") {
		pattern = append(pattern, "^"+regexp.QuoteMeta(name)+"$")
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.timeout=4m", "-test.run="+strings.Join(pattern, "/"))
	if testing.Short() {
		cmd.Args = append(cmd.Args, "-test.short")
	}
	cmd.Env = append(append(os.Environ(), env...), childVariable+"="+t.Name())
	return cmd
}

// InChild runs body in a process of its own, whose environment gains what each setup returns.
// Only the parent calls those.
func InChild(t *testing.T, body func(*testing.T), setups ...Setup) {
	t.Helper()
	if IsChild(t) {
		body(t)
		return
	}
	var env []string
	for _, setup := range setups {
		env = append(env, setup(t)...)
	}
	Run(t, env...)
}

// Run runs t in a child process, and shares its fate.
func Run(t *testing.T, env ...string) {
	t.Helper()
	out, err := Command(t, env...).CombinedOutput()
	switch {
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("the child skipped:\n%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatalf("the child failed: %v\n%s", err, out)
	}
}

// A Setup returns variables for a child's environment. It ends t if some software is missing.
type Setup func(t *testing.T) []string

// Env is a Setup of fixed variables.
func Env(variables ...string) Setup { return func(*testing.T) []string { return variables } }

// Must returns a value, and panics on an error, which fails a test with the caller's line.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// WantError fails t unless err has each of the phrases.
func WantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v, want one with %q", err, phrase)
		}
	}
}
