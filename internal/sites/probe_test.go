package sites

import (
	"math/bits"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/volley-hpc/volley/internal/wide"
)

// A modelled connection answers each probe as a link would, in a synctest bubble's time.
type modelled struct {
	net.Conn
	link         wide.Link
	noise        func() time.Duration
	opened, free time.Time
	answers      []time.Time
	sent         int
}

func (c *modelled) Write(probe []byte) (int, error) {
	if now := time.Now(); c.free.Before(now) {
		c.free = now
	}
	c.free = c.free.Add(time.Duration(c.link.Busy(len(probe)) * 1e9))
	if c.sent == 0 {
		c.opened = time.Now()
	}
	c.sent += len(probe)
	trip := time.Duration(2 * c.link.Latency * 1e9)
	slowStart := c.opened.Add(trip * time.Duration(bits.Len(uint(c.sent/14480+1))))
	c.answers = append(c.answers, slices.MaxFunc([]time.Time{c.free.Add(trip), slowStart}, time.Time.Compare))
	return len(probe), nil
}

func (c *modelled) Read([]byte) (int, error) {
	time.Sleep(time.Until(c.answers[0]) + c.noise())
	c.answers = c.answers[1:]
	return 1, nil
}

func quiet(latency, rate float64) *modelled {
	return &modelled{link: wide.Link{Latency: latency, PerByte: 8 / rate}, noise: func() time.Duration { return 0 }}
}

func TestRateIsCloseAndSparesSlowLinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range [][2]float64{{0.01, 1e6}, {0.01, 1e7}, {0.01, 1e8}, {0.0001, 1e8}, {0.001, 1e9}, {0.05, 1e8}, {0.01, 1e9}} {
			conn, start := quiet(c[0], c[1]), time.Now()
			rate, err := NewGauge(conn).Rate(2 * c[0])
			if err != nil || 8*rate < 0.75*c[1] || 8*rate > 1.25*c[1] || time.Since(start) > 2500*time.Millisecond || conn.sent > 40<<20 {
				t.Errorf("%v s, %g bit/s: found %.3g in %v with %d bytes: %v", c[0], c[1], 8*rate, time.Since(start), conn.sent, err)
			}
		}
	})
}

func TestNarrowLinksAreFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for bits, want := range map[float64]Width{1e6: Narrow, 1e8: Narrow, 2e8: Narrow, 1e9: Wide, 1e11: Wide} {
			if got, err := NewGauge(quiet(1e-4, bits)).Width(2e-4, Verdict); got != want || err != nil {
				t.Errorf("%g bit/s: the width is %v, %v", bits, got, err)
			}
		}
	})
}

// Discovery parts hosts only when two probes agree, so one wrong verdict in a thousand parts them far more seldom.
func TestABusyMachineIsSeldomANarrowLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, wrong := rand.New(rand.NewPCG(1, 1)), 0
		const runs = 2000
		for run := range runs {
			conn := quiet(5e-5, 1e10)
			conn.noise = func() time.Duration {
				if random.IntN(runs) > run {
					return 0
				}
				return time.Duration(3+random.IntN(40)) * time.Millisecond
			}
			if width, _ := NewGauge(conn).Width(1e-4, Verdict); width == Narrow {
				wrong++
			}
		}
		if wrong > runs/1000 {
			t.Errorf("%d of %d verdicts were wrong", wrong, runs)
		}
	})
}

func TestAnswerRefusesAnOversizedProbe(t *testing.T) {
	near, far := net.Pipe()
	go func() { _, _ = near.Write([]byte{1, 0, 0, 0x7f}) }()
	if err := Answer(far); err == nil {
		t.Error("it was accepted")
	}
}
