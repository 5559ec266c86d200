package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/sim/experiment"
)

func simulate(args ...string) (string, error) {
	var out strings.Builder
	command := simCommand()
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(io.Discard)
	err := command.Execute()
	return out.String(), err
}

func TestSimWritesTheSameTablesAndPlotsEachTime(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	small := []string{"--networks=2", "--nodes=6", "--ranks=256", "--bytes=300000", "--tsv"}
	printed, err := simulate(append(small, "--out", folder)...)
	if again, _ := simulate(small...); err != nil || again != printed || strings.Contains(printed, "Inf") || strings.Contains(printed, "NaN") {
		t.Fatalf("%v; printed:\n%s\nand then:\n%s", err, printed, again)
	}
	for _, e := range experiment.All {
		if table, err := os.ReadFile(filepath.Join(folder, e.Name+".tsv")); err != nil || len(table) == 0 || !strings.Contains(printed, string(table)) {
			t.Errorf("%s: %v; the table is %q", e.Name, err, table)
		}
		if picture, err := os.ReadFile(filepath.Join(folder, e.Name+".svg")); err != nil || !strings.Contains(string(picture), "(simulated)") {
			t.Errorf("%s has no plot that says that it is simulated: %v", e.Name, err)
		}
	}
}

func TestSimTakesTheSmallestCases(t *testing.T) {
	out, err := simulate("--networks=1", "--nodes=2", "--ranks=1", "--bytes=1", "--sites=1", "--hosts=1", "--op=gather", "--out", t.TempDir())
	if err != nil || strings.Contains(out, "Inf") || strings.Contains(out, "NaN") {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestSimRefusesBadArguments(t *testing.T) {
	for arg, want := range map[string]string{
		"errors":        `unknown experiment "errors"`,
		"--ranks=16385": "--ranks must be from 1 to 16384",
		"--sites=0":     "--sites must be from 1 to 64",
		"--bytes=-1":    "--bytes must be from 0",
		"--op=scan":     `unknown operation "scan"`,
		"--rate=fast":   `bad bandwidth "fast"`,
		"--format=gif":  "does not end in .svg",
	} {
		if _, err := simulate(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}
