package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

type row struct{ op, bytes string }

// A contender is an MPI setting, or a variant of Volley.
type contender struct {
	name string
	mpi  bool
}

// results holds the median times from one place.
type results struct {
	rows     []row
	missing  []row // which some contender lacks
	times    map[row]map[contender]float64
	hop      float64 // in nanoseconds
	launches int     // the fewest behind any time
}

func (r *results) bestMPI(at row) (peer string, best float64) {
	best = math.Inf(1)
	for c, time := range r.times[at] {
		if c.mpi && cmp.Or(cmp.Compare(time, best), cmp.Compare(c.name, peer)) < 0 {
			peer, best = c.name, time
		}
	}
	return peer, best
}

func (r *results) ratio(at row, variant contender) float64 {
	_, best := r.bestMPI(at)
	return best / r.times[at][variant]
}

// summary returns the geometric mean of a variant's ratios over some operations, or over all if none is named, and the worst row.
func (r *results) summary(variant contender, ops ...string) string {
	rows := slices.DeleteFunc(slices.Clone(r.rows), func(at row) bool {
		return at.op == "noop" || ops != nil && !slices.Contains(ops, at.op)
	})
	if len(rows) == 0 {
		return "no rows"
	}
	logs := 0.0
	for _, at := range rows {
		logs += math.Log(r.ratio(at, variant))
	}
	worst := slices.MinFunc(rows, func(a, b row) int { return cmp.Compare(r.ratio(a, variant), r.ratio(b, variant)) })
	return fmt.Sprintf("geometric mean %.2fx, worst %.2fx (%s, %s bytes)",
		math.Exp(logs/float64(len(rows))), r.ratio(worst, variant), worst.op, worst.bytes)
}

func (r *results) table(variants []variant) string {
	lines := []string{"op\tbytes\tbest MPI\t\t"}
	for _, v := range variants {
		lines[0] += v.name + "\t\t"
	}
	for _, at := range r.rows {
		peer, best := r.bestMPI(at)
		line := fmt.Sprintf("%s\t%s\t%.3f\t%s\t", at.op, at.bytes, best, peer)
		for _, v := range variants {
			line += fmt.Sprintf("%.3f\t%.2fx\t", r.times[at][v.contender()], r.ratio(at, v.contender()))
		}
		lines = append(lines, line)
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(w, strings.Join(lines, "\n")) // a Builder cannot fail
	_ = w.Flush()
	for _, v := range variants {
		fmt.Fprintf(&text, "%s: %s\n", v.name, r.summary(v.contender()))
		fmt.Fprintf(&text, "%s, bcast, reduce and allreduce: %s\n", v.name, r.summary(v.contender(), "bcast", "reduce", "allreduce"))
	}
	if len(r.missing) > 0 {
		fmt.Fprintf(&text, "Left out, because the CPUs moved; try more rounds: %v\n", r.missing)
	}
	return text.String()
}
