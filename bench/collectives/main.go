// Collectives times package pgas beside the best MPI setting for each row. README.md states the method.
//
// Usage:
//
//	go run ./bench/collectives [-rounds N] [-ops OP,...] [-sizes BYTES,...] [shm] [crowded] [tcp]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A scenario is one way to run the ranks.
type scenario struct {
	name      string
	ranks     int
	transport string // as mpi/run names it
	variants  []variant
}

// A variant is a way to run Volley.
type variant struct {
	name      string
	env, args []string
}

func (v variant) contender() contender { return contender{name: v.name} }

var scenarios = []scenario{
	{"shm", 2, "shm", []variant{{name: "volley"}, {name: "Alloc", args: []string{"--alloc"}}}},
	{"crowded", 4 * runtime.NumCPU(), "shm", []variant{{name: "volley"}}},
	{"tcp", 2, "tcp", []variant{
		{name: "volley", env: []string{"VOLLEY_TRANSPORT=tcp", "VOLLEY_ENCRYPT=off"}},
		{name: "TLS", env: []string{"VOLLEY_TRANSPORT=tcp"}},
	}},
}

var (
	rounds = flag.Int("rounds", 5, "launches of each contender, in turns; a row is their median")
	ops    = flag.String("ops", "noop,barrier,bcast,reduce,allreduce,allgather,alltoall", "operations; noop is not in the means")
	sizes  = flag.String("sizes", "8,1024,65536,1048576,16777216", "sizes of one block, in bytes")
	peers  = flag.String("peers", "", "MPI settings, as mpi/run names them (all)")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "collectives:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(scenarios, func(s scenario) bool { return s.name == name }) {
			return fmt.Errorf("unknown scenario %q; there are shm, crowded and tcp", name)
		}
	}
	if *rounds < 1 {
		return fmt.Errorf("-rounds is %d", *rounds)
	}
	root, err := output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/volley-hpc/volley"))
	if err != nil {
		return err
	}
	bin, err := os.MkdirTemp("", "volley-collectives")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	l := launcher{root: strings.TrimSpace(root), bin: bin}
	if _, err := output(exec.Command("go", "build", "-C", l.root, "-o", bin, "./cmd/volley", "./cmd/volleynet")); err != nil {
		return err
	}
	for _, s := range scenarios {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		taken, err := l.measure(s)
		if err != nil {
			return err
		}
		report(s, taken)
	}
	return nil
}

// report prints a table for each place from which the contenders can be compared.
func report(s scenario, taken *samples) {
	tables := 0
	for _, p := range []place{near, far} {
		if r := taken.results(p); r != nil {
			fmt.Printf("%s: %d ranks on %d CPUs, %.0f ns apart; median µs of %d or more launches, and MPI's time over Volley's\n%s\n",
				s.name, s.ranks, runtime.NumCPU(), r.hop, r.launches, r.table(s.variants))
			tables++
		}
	}
	if tables == 0 {
		fmt.Printf("%s: the CPUs moved too often to compare the contenders; try more rounds\n", s.name)
	}
}

type launcher struct{ root, bin string }

// pin runs as each rank, and pins it as mpi/run does.
const pin = `cpus=(); for range in $(awk '/^Cpus_allowed_list/ { gsub(",", " ", $2); print $2 }' /proc/$PPID/status); do
	cpus+=($(seq "${range%-*}" "${range#*-}"))
done
exec taskset -c "${cpus[VOLLEY_RANK % ${#cpus[@]}]}" "$@"`

// measure launches the contenders in turns. It then repeats, as many times again at most, the operations that lack samples from the usual place.
func (l launcher) measure(s scenario) (*samples, error) {
	names, err := output(l.mpi(s, "-l", "-p", *peers))
	if err != nil {
		return nil, err
	}
	var contenders []contender
	for name := range strings.FieldsSeq(names) {
		contenders = append(contenders, contender{name, true})
	}
	for _, v := range s.variants {
		contenders = append(contenders, v.contender())
	}
	taken := newSamples(contenders)
	for round := range 2 * *rounds {
		for _, c := range contenders {
			wanted := *ops
			if round >= *rounds {
				lacking, _ := taken.lacking(taken.usual(*rounds), c, *rounds)
				if len(lacking) == 0 {
					continue
				}
				wanted = strings.Join(slices.Compact(slices.Insert(lacking, 0, "noop")), ",") // noop finds the place before the first row
			}
			text, err := output(l.command(s, c, wanted))
			if err == nil {
				err = taken.add(c, text)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return taken, nil
}

func (l launcher) mpi(s scenario, args ...string) *exec.Cmd {
	args = append(args, "-n", strconv.Itoa(s.ranks), "-t", s.transport)
	return exec.Command(filepath.Join(l.root, "bench", "collectives", "mpi", "run"), args...)
}

// command returns one launch of a contender.
func (l launcher) command(s scenario, c contender, ops string) *exec.Cmd {
	if c.mpi {
		return l.mpi(s, "-o", ops, "-s", *sizes, "-p", c.name)
	}
	v := s.variants[slices.IndexFunc(s.variants, func(v variant) bool { return v.name == c.name })]
	command := exec.Command(filepath.Join(l.bin, "volley"), "run", "-n", strconv.Itoa(s.ranks), "bash", "-c", pin, "pin",
		filepath.Join(l.bin, "volleynet"), "bench", "--tsv", "--ops", ops, "--sizes", *sizes)
	command.Args, command.Env = append(command.Args, v.args...), append(os.Environ(), v.env...)
	return command
}

func output(command *exec.Cmd) (string, error) {
	var out bytes.Buffer
	command.Stdout, command.Stderr = &out, os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w", command.Path, err)
	}
	return out.String(), nil
}
