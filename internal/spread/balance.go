package spread

import (
	"slices"
	"time"
)

// Moving a cut moves data, and times are noisy. So shares change only after the same
// rank has held up a run of launches, for long enough to repay the move.
const (
	shortestTimed = time.Millisecond // a launch whose slowest rank takes less tells nothing
	lag           = 1.15             // how much slower than the mean a rank must be
	leastStreak   = 3
	leastLost     = 50 * time.Millisecond
	movePerByte   = 2    // nanoseconds
	leastShare    = 0.02 // of an equal share, by which a slow rank is still measured
)

// A balance holds the evidence against the present weights.
type balance struct {
	laggard int
	streak  int
	lost    time.Duration
	speeds  []float64 // sums, over the streak, of each rank's fraction of the total
}

// Learn takes the time for which each rank computed its part of a launch.
func (p *Planner) Learn(plan *Plan, times []time.Duration) {
	if slices.Max(times) < shortestTimed || slices.ContainsFunc(plan.Rows, func(r Row) bool { return r.Part.Items() == 0 }) {
		return
	}
	b := &p.balance
	speeds := make([]float64, len(times))
	for rank, row := range plan.Rows {
		speeds[rank] = float64(row.Part.Items()) / float64(max(times[rank], 1))
	}
	total, weight := sum(speeds), sum(p.weights)
	laggard, worst := 0, 0.0
	for rank := range speeds {
		// Going by weights, and not by items, passes over launches too coarse to cut evenly.
		if speeds[rank] /= total; p.weights[rank]/weight/speeds[rank] > worst {
			laggard, worst = rank, p.weights[rank]/weight/speeds[rank]
		}
	}
	if worst < lag || b.streak == 0 || p.weights[b.laggard]/weight/speeds[b.laggard] < lag {
		*b = balance{laggard: laggard, speeds: make([]float64, len(speeds))}
	}
	if worst < lag {
		return
	}
	b.streak++
	b.lost += time.Duration(float64(slices.Max(times)) * (1 - 1/worst))
	for rank, speed := range speeds {
		b.speeds[rank] += speed
	}
	if b.streak >= leastStreak && b.lost >= leastLost+time.Duration(float64(slices.Max(p.used))*(1-1/worst)*movePerByte) {
		p.reweigh(b.speeds)
	}
}

func (p *Planner) reweigh(speeds []float64) {
	least := leastShare * sum(speeds) / float64(len(speeds))
	for rank, speed := range speeds {
		p.weights[rank] = max(speed, least)
	}
	p.balance.streak = 0
	clear(p.plans)
}

// Share returns the fraction of each launch that is rank 0's.
func (p *Planner) Share() float64 { return p.weights[0] / sum(p.weights) }

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}
