package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A hypervisor may move virtual CPUs so that they share a cache at one moment and none at the next, which changes
// short times threefold. So only times that were taken with the CPUs in the same place are compared.

// A place says how far apart the CPUs were.
type place int

const (
	near place = iota // as near as they came
	far
	moved // during the row
)

// A sample is one launch's time for one row.
type sample struct {
	micros        float64
	before, after float64 // the nanoseconds that a cache line took between the CPUs
}

// samples holds all the launches.
type samples struct {
	rows       []row
	contenders []contender
	taken      map[row]map[contender][]sample
	hops       []float64 // in order
}

func newSamples(contenders []contender) *samples {
	return &samples{contenders: contenders, taken: map[row]map[contender][]sample{}}
}

// add takes one launch's TSV.
func (s *samples) add(c contender, text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil || len(records) == 0 {
		return fmt.Errorf("%q is not a table", text)
	}
	var before float64
	for i, record := range records[1:] {
		cell := map[string]string{}
		for i, heading := range records[0] {
			cell[heading] = record[i]
		}
		micros, errTime := strconv.ParseFloat(cell["median_us"], 64)
		hop, errHop := strconv.ParseFloat(cell["hop_ns"], 64)
		if err := errors.Join(errTime, errHop); err != nil {
			return err
		}
		if i == 0 {
			before = hop
		}
		at := row{cell["op"], cell["bytes"]}
		if s.taken[at] == nil {
			s.rows, s.taken[at] = append(s.rows, at), map[contender][]sample{}
		}
		s.taken[at][c] = append(s.taken[at][c], sample{micros, before, hop})
		before, s.hops = hop, append(s.hops, hop)
	}
	slices.Sort(s.hops)
	return nil
}

// placeOf measures from the fiftieth part of the hops, so that a stray low one moves nothing.
func (s *samples) placeOf(x sample) place {
	switch limit := 3 * s.hops[len(s.hops)/50]; {
	case max(x.before, x.after) <= limit:
		return near
	case min(x.before, x.after) > limit:
		return far
	}
	return moved
}

func (s *samples) in(p place, at row, c contender) []sample {
	return slices.DeleteFunc(slices.Clone(s.taken[at][c]), func(x sample) bool { return s.placeOf(x) != p })
}

// lacking returns the operations of which a contender has too few samples from a place, and how many it lacks in all.
func (s *samples) lacking(p place, c contender, want int) (ops []string, count int) {
	for _, at := range s.rows {
		if n := want - len(s.in(p, at, c)); n > 0 {
			ops, count = append(ops, at.op), count+n
		}
	}
	return slices.Compact(ops), count
}

// usual returns the place that is nearest to having the wanted samples of every contender.
func (s *samples) usual(want int) place {
	lead := 0
	for _, c := range s.contenders {
		_, whileNear := s.lacking(near, c, want)
		_, whileFar := s.lacking(far, c, want)
		lead += whileFar - whileNear
	}
	if lead < 0 {
		return far
	}
	return near
}

// results returns the times from one place, or nil if there is no row for which every contender has one.
func (s *samples) results(p place) *results {
	r := &results{times: map[row]map[contender]float64{}, launches: math.MaxInt}
	var hops []float64
	for _, at := range s.rows {
		if slices.ContainsFunc(s.contenders, func(c contender) bool { return len(s.in(p, at, c)) == 0 }) {
			r.missing = append(r.missing, at)
			continue
		}
		r.rows, r.times[at] = append(r.rows, at), map[contender]float64{}
		for _, c := range s.contenders {
			var times []float64
			for _, x := range s.in(p, at, c) {
				times, hops = append(times, x.micros), append(hops, x.after)
			}
			r.times[at][c], r.launches = median(times), min(r.launches, len(times))
		}
	}
	if len(hops) == 0 {
		return nil
	}
	r.hop = median(hops)
	return r
}

// median returns the lower middle one of some values.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }
