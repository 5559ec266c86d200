package sim

import (
	"flag"
	"testing"
)

var networks = flag.Int("networks", 40, "how many networks the costly study of chunked broadcasts draws")

var (
	exact   = Condition{}
	wrong   = Condition{Sigma: 0.5}
	stalled = Condition{Stall: true}
)

func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	if !(got <= limit) {
		t.Errorf("%s is %.3f, above %.3f", what, got, limit)
	}
}

func TestTheSecondTreeInsuresWholeMessages(t *testing.T) {
	s := Study{Nodes: 32, Networks: 200, Bytes: 1 << 20, Seed: 1}
	ecef, ttcc := s.Run(ECEF, exact), s.Run(TTCC, exact)
	atMost(t, "ECEF / binomial, exact estimates", ecef.Time/s.Run(Binomial, exact).Time, 1.0/15)
	atMost(t, "ECEF / FEF, exact estimates", ecef.Time/s.Run(FEF, exact).Time, 0.6)
	atMost(t, "TTCC / ECEF, exact estimates", ttcc.Time/ecef.Time, 1.01)
	atMost(t, "TTCC's extra bytes, exact estimates", ttcc.Extra, 0.01)

	ecef, ttcc = s.Run(ECEF, wrong), s.Run(TTCC, wrong)
	atMost(t, "TTCC / ECEF, 50% error", ttcc.Time/ecef.Time, 0.80)
	atMost(t, "TTCC's extra bytes, 50% error", ttcc.Extra, 0.25)
	atMost(t, "re-planned ECEF / ECEF, 50% error", s.Replan(ECEF, wrong, 10).Time/ecef.Time, 0.6)
	atMost(t, "TTCC / ECEF, stalls", s.Run(TTCC, stalled).Time/s.Run(ECEF, stalled).Time, 0.50)
}

func TestTheSecondTreeInsuresChunks(t *testing.T) {
	s := Study{Nodes: 32, Networks: *networks, Bytes: 16 << 20, Seed: 1}
	atMost(t, "chunked TTCC / load tree, exact estimates", s.Run(ChunkedTTCC, exact).Time/s.Run(LoadTree, exact).Time, 1.2)
	ttcc := s.Run(ChunkedTTCC, wrong)
	atMost(t, "chunked TTCC / load tree, 50% error", ttcc.Time/s.Run(LoadTree, wrong).Time, 0.70)
	atMost(t, "chunked TTCC / ECEF, 50% error", ttcc.Time/s.Run(ECEF, wrong).Time, 0.35)
	atMost(t, "chunked TTCC's extra bytes, 50% error", ttcc.Extra, 0.15)
}
