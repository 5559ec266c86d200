package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

type row struct{ op, bytes string }

// results holds each launch's time for each row.
type results struct {
	rows        []row
	mpi, volley map[row]map[string][]float64 // by setting or variant
}

// add takes one launch's TSV: that of a variant of Volley, or with no name that of mpi/run.
func (r *results) add(variant, text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil || len(records) == 0 {
		return fmt.Errorf("%q is not a table", text)
	}
	if r.mpi == nil {
		r.mpi, r.volley = map[row]map[string][]float64{}, map[row]map[string][]float64{}
	}
	for _, record := range records[1:] {
		cell := map[string]string{}
		for i, heading := range records[0] {
			cell[heading] = record[i]
		}
		median, err := strconv.ParseFloat(cell["median_us"], 64)
		if err != nil {
			return err
		}
		at := row{cell["op"], cell["bytes"]}
		if r.mpi[at] == nil {
			r.rows, r.mpi[at], r.volley[at] = append(r.rows, at), map[string][]float64{}, map[string][]float64{}
		}
		if variant == "" {
			r.mpi[at][cell["peer"]] = append(r.mpi[at][cell["peer"]], median)
		} else {
			r.volley[at][variant] = append(r.volley[at][variant], median)
		}
	}
	return nil
}

// median returns the lower middle one of the times, or NaN if there are none.
func median(times []float64) float64 {
	if len(times) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(times))[(len(times)-1)/2]
}

func (r *results) bestMPI(at row) (peer string, best float64) {
	best = math.Inf(1)
	for name, times := range r.mpi[at] {
		if cmp.Or(cmp.Compare(median(times), best), cmp.Compare(name, peer)) < 0 {
			peer, best = name, median(times)
		}
	}
	return peer, best
}

func (r *results) ratio(at row, variant string) float64 {
	_, best := r.bestMPI(at)
	return best / median(r.volley[at][variant])
}

// summary returns the geometric mean of a variant's ratios over some operations, or over all if none is named, and the worst row.
func (r *results) summary(variant string, ops ...string) string {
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
			line += fmt.Sprintf("%.3f\t%.2fx\t", median(r.volley[at][v.name]), r.ratio(at, v.name))
		}
		lines = append(lines, line)
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(w, strings.Join(lines, "\n")) // a Builder cannot fail
	_ = w.Flush()
	for _, v := range variants {
		fmt.Fprintf(&text, "%s: %s\n", v.name, r.summary(v.name))
		fmt.Fprintf(&text, "%s, bcast, reduce and allreduce: %s\n", v.name, r.summary(v.name, "bcast", "reduce", "allreduce"))
	}
	return text.String()
}
