package weather

import (
	"math"
	"slices"
)

// A predictor guesses the next value from the history and its own last guess.
type predictor struct {
	name string
	next func(h *history, guess float64) float64
}

// The first of equals wins, so the list starts with what follows a change fastest.
var predictors = [...]predictor{
	{"last value", func(h *history, _ float64) float64 { return h.last(1)[0] }},
	{"smoothing 0.75", smoothing(0.75)},
	{"smoothing 0.5", smoothing(0.5)},
	{"smoothing 0.4", smoothing(0.4)},
	{"smoothing 0.3", smoothing(0.3)},
	{"smoothing 0.2", smoothing(0.2)},
	{"smoothing 0.15", smoothing(0.15)},
	{"smoothing 0.1", smoothing(0.1)},
	{"smoothing 0.05", smoothing(0.05)},
	{"median of 5", trimmedMean(5, 0.5)},
	{"median of 31", trimmedMean(31, 0.5)},
	{"mean of 5", trimmedMean(5, 0)},
	{"mean of 31", trimmedMean(31, 0)},
	{"trimmed mean of 31", trimmedMean(31, 0.3)},
	{"trimmed mean of 51", trimmedMean(51, 0.3)},
	{"adaptive median of 5-21", adaptiveMedian(5, 21)},
	{"adaptive median of 21-51", adaptiveMedian(21, 51)},
	{"running mean", func(h *history, guess float64) float64 {
		return guess + (h.last(1)[0]-guess)/float64(h.count)
	}},
}

func smoothing(gain float64) func(*history, float64) float64 {
	return func(h *history, guess float64) float64 { return guess + gain*(h.last(1)[0]-guess) }
}

func trimmedMean(window int, trim float64) func(*history, float64) float64 {
	return func(h *history, _ float64) float64 { return middle(h.last(window), trim) }
}

// adaptiveMedian takes the median of the window, among the shortest, the longest
// and the one between, that would have come closest to the latest value.
func adaptiveMedian(shortest, longest int) func(*history, float64) float64 {
	return func(h *history, _ float64) float64 {
		best, least := shortest, math.Inf(1)
		for _, window := range [...]int{shortest, (shortest + longest) / 2, longest} {
			values := h.last(window + 1)
			before, latest := values[:len(values)-1], values[len(values)-1]
			if miss := math.Abs(middle(before, 0.5) - latest); miss < least {
				best, least = window, miss
			}
		}
		return middle(h.last(best), 0.5)
	}
}

// middle is the mean of values without the fraction trim at each end of their
// order. A trim of one half leaves the median.
func middle(values []float64, trim float64) float64 {
	var room [remembered]float64
	sorted := append(room[:0], values...)
	slices.Sort(sorted)
	cut := min(int(trim*float64(len(sorted))), (len(sorted)-1)/2)
	sorted = sorted[cut : len(sorted)-cut]
	sum := 0.0
	for _, v := range sorted {
		sum += v
	}
	return sum / float64(len(sorted))
}

// remembered covers the longest window and the value that judges it.
const remembered = 52

type history struct {
	recent [remembered]float64 // the newest is last
	count  int
}

func (h *history) add(value float64) {
	copy(h.recent[:], h.recent[1:])
	h.recent[remembered-1] = value
	h.count++
}

// last returns up to n of the newest values, oldest first.
func (h *history) last(n int) []float64 { return h.recent[remembered-min(n, h.count):] }
