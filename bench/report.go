package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/volley-hpc/volley/bench/workload"
)

// A row holds one workload's times: Volley's, then each peer's. NaN marks a failure.
type row struct {
	workload workload.Workload
	seconds  []float64
}

// speedup is how many times as fast as a contender Volley was.
func (r row) speedup(contender int) float64 {
	return r.seconds[contender] / r.seconds[0]
}

// line lays out one line of the table. Widths are fixed so that rows can be printed as they come.
func line(label, volley string, peers []string) string {
	text := fmt.Sprintf("%-12s%10s", label, volley)
	for _, cell := range peers {
		text += fmt.Sprintf("%20s", cell)
	}
	return text + "\n"
}

func (r row) String() string {
	var cells []string
	for peer := 1; peer < len(r.seconds); peer++ {
		cells = append(cells, fmt.Sprintf("%s %7s", formatSeconds(r.seconds[peer]), formatSpeedup(r.speedup(peer))))
	}
	return line(r.workload.Name, formatSeconds(r.seconds[0]), cells)
}

// summary gives Volley's mean speedup over each peer on the single-launch workloads,
// and on heat too if its steps were queued together.
func summary(rows []row, peers int, queued bool) string {
	var names []string
	logs := make([]float64, peers)
	for _, r := range rows {
		if r.workload.Single || queued && r.workload.Name == "heat" {
			names = append(names, r.workload.Name)
			for peer := range logs {
				logs[peer] += math.Log(r.speedup(1 + peer))
			}
		}
	}
	if len(names) == 0 || peers == 0 {
		return ""
	}
	var cells []string
	for _, sum := range logs {
		cells = append(cells, formatSpeedup(math.Exp(sum/float64(len(names)))))
	}
	return line(fmt.Sprintf("mean of %d", len(names)), "", cells) +
		"\nA ratio is the peer's time over Volley's: above 1, Volley is faster.\n" +
		"The mean is geometric, over " + strings.Join(names, ", ") + ".\n"
}

func formatSeconds(s float64) string {
	switch {
	case math.IsNaN(s):
		return "FAILED"
	case s < 1e-3:
		return fmt.Sprintf("%.2f µs", s*1e6)
	}
	return fmt.Sprintf("%.2f ms", s*1e3)
}

func formatSpeedup(ratio float64) string {
	if math.IsNaN(ratio) {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}
