package contest

import (
	"math/rand/v2"
	"testing"
	"time"
)

// A track runs tiles on a clock of its own.
type track struct {
	*Contest
	now    time.Duration
	random *rand.Rand
}

func newTrack(bodies int) *track {
	return &track{Contest: New(bodies).Of(1000), random: rand.New(rand.NewPCG(1, 2))}
}

// run returns the time of some tiles over what the best body would have taken. One tile in 20 is held up.
func (k *track) run(tiles int, times ...time.Duration) float64 {
	var spent, best time.Duration
	for range tiles {
		body, open := k.Leader(), k.IsOpen(k.now)
		if open {
			body = k.Next()
		}
		took := time.Duration(float64(times[body]) * (0.95 + k.random.Float64()/10))
		if k.random.IntN(20) == 0 {
			took *= 30
		}
		if k.now += took; open {
			k.Record(Sample{body, 64, took}, k.now)
		}
		spent, best = spent+times[body], best+min(times[0], times[1], times[len(times)-1])
	}
	return float64(spent) / float64(best)
}

func TestTheFastestBodyLeadsAtLittleCost(t *testing.T) {
	const µs = time.Microsecond
	for _, times := range [][]time.Duration{
		{3 * µs, 30 * µs}, {30 * µs, 3 * µs}, {4 * µs, 3 * µs}, {4 * µs, 9 * µs, 3 * µs}, {9 * µs, 3 * µs, 5 * µs}, {3 * µs, 4 * µs, 20 * µs}, {time.Second, 500 * time.Millisecond},
	} {
		if loss := newTrack(len(times)).run(200_000, times...); loss > 1.02 {
			t.Errorf("bodies that take %v ran %.3f times as long as the best", times, loss)
		}
	}
}

func TestTheLeadChangesWithTheData(t *testing.T) {
	k := newTrack(2)
	for _, want := range []int{1, 0, 1} {
		times := []time.Duration{9000, 9000}
		times[want] = 3000
		if k.run(100_000, times...); k.Leader() != want {
			t.Fatalf("body %d leads, with times of %v", k.Leader(), times)
		}
	}
}

func TestALongLaunchLosesFewTiles(t *testing.T) {
	if loss := newTrack(2).run(256, time.Millisecond, 10*time.Millisecond); loss > 1.15 {
		t.Errorf("one launch ran %.2f times as long as its first body would have", loss)
	}
}

func TestSizesHaveContestsOfTheirOwn(t *testing.T) {
	if all := New(2); all.Of(1000) == all.Of(100_000) || all.Of(1000) != all.Of(1001) {
		t.Error("want one contest for launches of about one size")
	}
}
