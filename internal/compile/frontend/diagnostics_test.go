package frontend_test

import (
	"errors"
	"fmt"
	"go/scanner"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var wantComment = regexp.MustCompile("// want `([^`]*)`")

// TestRefusals checks that each package of testdata/refused gives exactly the
// errors that its want comments describe, on their lines, in one run.
func TestRefusals(t *testing.T) {
	dirs, err := filepath.Glob("testdata/refused/*")
	if err != nil || len(dirs) == 0 {
		t.Fatal("no test data", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			wanted := wantedErrors(t, dir)
			_, err := load(nil, "./"+filepath.ToSlash(dir))
			var list scanner.ErrorList
			if !errors.As(err, &list) {
				t.Fatalf("got %v, want a list of errors", err)
			}
			for _, got := range list {
				line := fmt.Sprintf("%s:%d", filepath.Base(got.Pos.Filename), got.Pos.Line)
				if want := wanted[line]; want == nil || !want.MatchString(got.Msg) || got.Pos.Column == 0 {
					t.Errorf("%v\n\twant %v", got, want)
				}
				delete(wanted, line)
			}
			for line, want := range wanted {
				t.Errorf("%s: no error, want %v", line, want)
			}
		})
	}
}

func wantedErrors(t *testing.T, dir string) map[string]*regexp.Regexp {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	wanted := map[string]*regexp.Regexp{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				wanted[fmt.Sprintf("%s:%d", filepath.Base(name), i+1)] = regexp.MustCompile(match[1])
			}
		}
	}
	return wanted
}
