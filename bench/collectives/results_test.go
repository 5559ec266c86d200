package main

import (
	"slices"
	"strings"
	"testing"
)

var a, b, ours = contender{"a", true}, contender{"b", true}, contender{name: "volley"}

func launch(t *testing.T, s *samples, c contender, rows ...string) {
	t.Helper()
	text := strings.Join(append([]string{"op bytes median_us hop_ns"}, rows...), "\n")
	if err := s.add(c, strings.ReplaceAll(text, " ", "\t")); err != nil {
		t.Fatal(err)
	}
}

func TestEachRowIsComparedWithItsBestPeer(t *testing.T) {
	s := newSamples([]contender{a, b, ours})
	launch(t, s, a, "noop 0 9 30", "bcast 8 1 30", "reduce 8 3 30") // one lucky launch does not make a the best
	launch(t, s, a, "bcast 8 9 30")
	launch(t, s, a, "bcast 8 9 30")
	launch(t, s, b, "noop 0 9 30", "bcast 8 8 30", "reduce 8 2 30")
	launch(t, s, ours, "noop 0 1 30", "bcast 8 1 30", "reduce 8 4 30")
	if got, want := s.results(near).summary(ours), "geometric mean 2.00x, worst 0.50x (reduce, 8 bytes)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := s.add(ours, "op\tmedian_us\thop_ns\nbcast\tslow\t30\n"); err == nil {
		t.Error("a time that is no number was accepted")
	}
}

func TestOnlyTimesFromOnePlaceAreCompared(t *testing.T) {
	s := newSamples([]contender{a, b, ours})
	launch(t, s, a, "bcast 8 6 160", "reduce 8 6 150")
	launch(t, s, b, "bcast 8 8 160", "reduce 8 1 30") // the CPUs moved during its second row
	launch(t, s, ours, "bcast 8 3 170", "reduce 8 3 160")
	launch(t, s, ours, "bcast 8 1 30", "reduce 8 1 30")
	if ops, _ := s.lacking(s.usual(1), b, 1); !slices.Equal(s.results(far).missing, []row{{"reduce", "8"}}) || !slices.Equal(ops, []string{"reduce"}) {
		t.Errorf("a peer that lacks a row is passed over, or is asked for %v", ops)
	}
	launch(t, s, b, "reduce 8 3 160")
	if got, want := s.results(far).summary(ours), "geometric mean 1.41x, worst 1.00x (reduce, 8 bytes)"; got != want || s.results(near) != nil {
		t.Errorf("got %q, want %q and nothing from the other place", got, want)
	}
}

func TestAStrayHopMovesNothing(t *testing.T) {
	s := newSamples([]contender{a, ours})
	launch(t, s, a, "bcast 8 1 5")
	for range 30 {
		launch(t, s, a, "bcast 8 2 14")
		launch(t, s, ours, "bcast 8 1 16")
	}
	if s.results(near) == nil || s.results(far) != nil {
		t.Error("hops of 14 and 16 ns count as different places")
	}
}
