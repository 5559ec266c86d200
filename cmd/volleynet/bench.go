package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/volley-hpc/volley/internal/cli"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/netbench"
	"github.com/volley-hpc/volley/internal/schedule"
	"github.com/volley-hpc/volley/pgas"
)

type benchFlags struct {
	netbench.Options
	without   []string
	tsv, json bool
	plot      string
}

func benchCommand() *cobra.Command {
	var f benchFlags
	command := &cobra.Command{
		Use:     "bench",
		Short:   "Time the collectives, messages and one-sided calls",
		Long:    "Bench times one call at a time, from a common start until the last rank has its result, and checks every result.\nStart it as the ranks of a job.",
		Example: "  volley run -n 2 volleynet bench --ops bcast,allreduce --sizes 8,1048576",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return f.run(c.Context(), c.OutOrStdout()) },
	}
	flags := command.Flags()
	flags.StringSliceVarP(&f.Ops, "ops", "o", netbench.Names(), "operations; pingpong and the one-sided ones need 2 ranks")
	flags.IntSliceVarP(&f.Sizes, "sizes", "s", []int{8, 1 << 10, 64 << 10, 1 << 20, 16 << 20}, "sizes of one block, in bytes")
	flags.DurationVar(&f.Budget, "time", 25*time.Millisecond, "time for the iterations of a row")
	flags.BoolVar(&f.Shared, "alloc", false, "take the buffers from pgas.Alloc")
	flags.BoolVar(&f.SmallPages, "small-pages", false, "do not ask for huge pages for the buffers")
	flags.BoolVar(&f.OffCache, "off-cache", false, "empty the caches before each call")
	flags.BoolVar(&f.Consume, "consume", false, "also time reading the whole result")
	flags.StringSliceVar(&f.without, "without", nil, "techniques to switch off: hierarchy, overlap, pipelining, binding")
	flags.BoolVar(&f.tsv, "tsv", false, "print tab-separated values")
	flags.StringVar(&f.plot, "plot", "", "also draw the medians in `FILE`, which ends in .svg, .png or .pdf")
	addFormats(command, &f.json, "tsv")
	cli.Choices(command, "ops", netbench.Names()...)
	cli.Choices(command, "without", "hierarchy", "overlap", "pipelining", "binding")
	return command
}

func (f *benchFlags) run(ctx context.Context, out io.Writer) (err error) {
	if err := errors.Join(f.Check(), checkPlotName(f.plot), switchOff(f.without)); err != nil {
		return cli.Usage(err)
	}
	world, err := pgas.Join(ctx)
	if err != nil {
		return err
	}
	if world.Rank() != 0 {
		out = io.Discard
	}
	var rows []netbench.Row
	printer := rowPrinter{out: out, tsv: f.tsv, ranks: world.Size()}
	if f.json {
		printer.out = io.Discard
	}
	printer.heading()
	err = netbench.Run(ctx, world, f.Options, func(row netbench.Row) {
		printer.row(row)
		rows = append(rows, row)
	})
	if err != nil {
		world.Abort(err)
		return err
	}
	if f.json {
		printer.err = cli.PrintJSON(out, timings(world.Size(), rows))
	}
	if err = errors.Join(world.Close(), printer.err); err != nil || f.plot == "" || world.Rank() != 0 {
		return err
	}
	return plotRows(f.plot, world.Size(), rows)
}

// A timing is a row as JSON, with the names of the table's columns.
type timing struct {
	Ranks      int     `json:"ranks"`
	Op         string  `json:"op"`
	Bytes      int     `json:"bytes"`
	Median     float64 `json:"median_us"`
	P10        float64 `json:"p10_us"`
	P90        float64 `json:"p90_us"`
	Iterations int     `json:"iters"`
	Hop        int64   `json:"hop_ns"`
}

func timings(ranks int, rows []netbench.Row) []timing {
	all := make([]timing, len(rows))
	for i, r := range rows {
		all[i] = timing{ranks, r.Op, r.Bytes, r.Median, r.P10, r.P90, r.Iterations, r.Hop}
	}
	return all
}

// switchOff must come before joining.
func switchOff(techniques []string) error {
	for _, technique := range techniques {
		switch technique {
		case "hierarchy":
			schedule.Experiment.NoHierarchy = true
		case "overlap":
			schedule.Experiment.NoOverlap, fabric.Experiment.NoHelping = true, true
		case "pipelining":
			schedule.Experiment.NoPipelining, fabric.Experiment.NoFragments = true, true
		case "binding":
			if err := os.Setenv("VOLLEY_BIND", "off"); err != nil {
				return err
			}
		default:
			return fmt.Errorf("unknown technique %q; there are hierarchy, overlap, pipelining and binding", technique)
		}
	}
	return nil
}

// A rowPrinter prints rows as they come, and keeps its first error.
type rowPrinter struct {
	out   io.Writer
	tsv   bool
	ranks int
	err   error
}

func (p *rowPrinter) line(cells ...string) {
	text := strings.Join(cells, "\t")
	if !p.tsv {
		text = fmt.Sprintf("%5s  %-13s", cells[0], cells[1])
		for _, cell := range cells[2:] {
			text += fmt.Sprintf(" %11s", cell)
		}
	}
	if _, err := fmt.Fprintln(p.out, text); p.err == nil {
		p.err = err
	}
}

func (p *rowPrinter) heading() {
	p.line("ranks", "op", "bytes", "median_us", "p10_us", "p90_us", "iters", "GB/s", "hop_ns")
}

func (p *rowPrinter) row(r netbench.Row) {
	fixed := func(x float64) string { return fmt.Sprintf("%.3f", x) }
	p.line(fmt.Sprint(p.ranks), r.Op, fmt.Sprint(r.Bytes), fixed(r.Median), fixed(r.P10), fixed(r.P90),
		fmt.Sprint(r.Iterations), fixed(float64(r.Bytes)/max(r.Median, 0.001)/1000), fmt.Sprint(r.Hop))
}
