// Package prereq skips tests that need software which the machine lacks. With
// VOLLEY_TEST_REQUIRE set, as in CI, they fail instead.
package prereq

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test for want of something that can be installed. The reason
// should say how.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("VOLLEY_TEST_REQUIRE") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Program returns the path of a program, which the named package provides.
func Program(t testing.TB, name, provider string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on the PATH; install "+provider)
	}
	return path
}
