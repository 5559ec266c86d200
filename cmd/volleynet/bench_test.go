package main

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/boot/local"
	"github.com/volley-hpc/volley/internal/netbench"
)

func runBench(out io.Writer, args ...string) error {
	root := rootCommand()
	root.SetArgs(append([]string{"bench"}, args...))
	root.SetOut(out)
	root.SetErr(io.Discard)
	return root.Execute()
}

// The test runs itself as the ranks, with the command's arguments after its own.
func TestBenchTimesEveryOperationInAJob(t *testing.T) {
	const self = "-test.run=^TestBenchTimesEveryOperationInAJob$"
	if os.Getenv("VOLLEY_RANK") != "" {
		var out strings.Builder
		if err := runBench(&out, os.Args[4:]...); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(os.Args[3]+os.Getenv("VOLLEY_RANK"), []byte(out.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	table, plot := filepath.Join(t.TempDir(), "table"), filepath.Join(t.TempDir(), "plot.svg")
	for ranks, flags := range map[int][]string{
		2: {"--plot", plot, "--consume"},
		3: {"--alloc", "--without", "hierarchy,overlap,pipelining,binding"},
	} {
		args := append([]string{self, "--", table, "--tsv", "--time", "1ns", "--sizes", "8,40000"}, flags...)
		if err := local.Run(ranks, os.Args[0], args); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(table + "0")
		if err != nil {
			t.Fatal(err)
		}
		timed := map[string]bool{}
		for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			cells := strings.Split(line, "\t")
			if median, _ := strconv.ParseFloat(cells[3], 64); median > 0 || cells[1] == "noop" {
				timed[cells[1]] = true
			}
		}
		const forPairs = 5
		if want := len(netbench.Names()) - forPairs*(ranks-2); len(timed) != want {
			t.Errorf("%d ranks: %d operations, not %d, in\n%s", ranks, len(timed), want, text)
		}
	}
	if drawing, err := os.ReadFile(plot); err != nil || !strings.Contains(string(drawing), ">allreduce<") {
		t.Errorf("the plot has no line for allreduce: %v", err)
	}
}

func TestBenchRefusesWrongFlags(t *testing.T) {
	for flag, want := range map[string]string{
		"--ops=broadcast":    `unknown operation "broadcast"`,
		"--sizes=12":         "size 12 is not a multiple of 8",
		"--sizes=1073741824": "up to 64 MiB",
		"--time=0":           "some time",
		"--without=numa":     `unknown technique "numa"`,
		"--plot=times.doc":   "does not end in .svg",
	} {
		if err := runBench(io.Discard, flag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flag, err, want)
		}
	}
}
