package group_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

func TestSplitKernelsMeanTheSame(t *testing.T) {
	tests := []struct {
		name, statements string
		eaches, slots    int // the most that it should need
	}{
		{"no barrier", "v += int32(i + g.X)", 1, 0},
		{"straight", "mix()", 3, 2},
		{"loop", "for range n { mix() }", 4, 1},
		{"memory starts as zero", "t[i] = v; it.Barrier(); v = t[28-i] + t[i+3]", 3, 0},
		{"indexes are computed again", "j := at/2 + i; s[i] = in[j]; it.Barrier(); v = s[11-i] + in[j+1]", 2, 0},
		{"strided index", "j := i; v = 0; for range n { s[i] = in[j]; it.Barrier(); out[at] += s[11-i]; it.Barrier(); j += n }; return", 3, 0},
		{"uniform branch", "if g.X == 0 { mix() } else { v++ }", 5, 4},
		{"uniform return", "if in[g.X+1] > 3 { return }; mix()", 4, 3},
		{"late return", "if g.Y == 0 { mix(); if v&1 == 0 { return }; v++ }; v *= 5", 6, 3},
		{"return on the way out", "for k := 0; ; k++ { mix(); if k == n { if v&1 == 0 { return }; break } }", 6, 3},
		{"swapped values", "w := -v; for range n { mix(); v, w = w, v }; v += 2 * w", 4, 2},
		{"bool", "odd := v&1 == 1; mix(); if odd { v = in[3] }", 3, 3},
		{"private array", "var a [40]int32; for k := range n { a[int(v&7)+k] += v; mix() }; v = a[i&7] + a[3]", 4, 4},
		{"flag", "for { if i == 3 { t[0]++ }; mix(); if t[0] > 2 { break }; it.Barrier() }", 7, 3},
		{"atomic flag", "for { atomic.AddInt32(&t[0], v&1+1); mix(); if atomic.LoadInt32(&t[0]) > 40 { break }; it.Barrier() }", 7, 3},
		{"uniform count from a loop", "c := 0; for k := range n { c += int(in[k] & 1) }; for range c + 1 { mix() }", 4, 4},
		{"panic", "if v > 99 { panic(1) }; mix()", 3, 2},
	}
	var bodies []string
	for _, test := range tests {
		bodies = append(bodies, test.statements)
	}
	for i, k := range optimized(t, bodies) {
		t.Run(tests[i].name, func(t *testing.T) {
			split, err := splitAndCompare(t, k)
			if err != nil {
				t.Fatal(err)
			}
			eaches, slots := 0, len(split.Buffers)-len(k.Buffers)
			ir.Walk(split.Func.Body, func(n *ir.Node) {
				if n.Op == ir.Each {
					eaches++
				}
			})
			if eaches > tests[i].eaches || slots > tests[i].slots {
				t.Errorf("%d Eaches and %d slots, want at most %d and %d", eaches, slots, tests[i].eaches, tests[i].slots)
			}
		})
	}
}

func TestBarriersThatOnlySomeItemsReachAreRefused(t *testing.T) {
	bodies := []string{
		"if i < 4 { mix() }",
		"if it.X > n { return }; mix()",
		"for range v { mix() }",
		"for range n { mix(); if v > 9 { break } }",
		"for range n { if v > 9 { continue }; mix() }",
		"c := 0; for v > 0 { v /= 2; c++ }; if c > 1 { mix() }",
		"c := 1; for k := 0; k < c; k++ { mix(); c = int(v & 3) }",
		"if atomic.AddInt32(&t[0], 1) > 1 { mix() }",
		"var a [40]int32; a[v&7] = 1; if a[n] > 0 { mix() }",
	}
	for i, k := range optimized(t, bodies) {
		_, err := group.Split(k)
		if refusal, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(refusal.Message, "only some items") {
			t.Errorf("%s: got %v", bodies[i], err)
		}
	}
}

// randomStatements nests control flow that the items take together with some that they do not.
func randomStatements(r *rand.Rand, depth int, inLoop bool) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	var text strings.Builder
	for range 1 + r.IntN(3) {
		cond := pick("n > 2", "g.X == 1", "g.Y == 0", "u&1 == 0", "u&2 == 0", "in[g.X+g.Y] > 3", "v&4 == 0", "i < 5")
		switch choice := r.IntN(8); {
		case choice < 2 && depth > 0:
			fmt.Fprintf(&text, "if %s {\n%s} else {\n%s}\n", cond, randomStatements(r, depth-1, inLoop), randomStatements(r, depth-1, inLoop))
		case choice == 2 && depth > 0:
			fmt.Fprintf(&text, "for range %s {\n%s}\n", pick("n", "n", "2", "g.X + 1", "v & 3"), randomStatements(r, depth-1, true))
		case choice == 3 && inLoop:
			fmt.Fprintf(&text, "if %s { %s }\n", cond, pick("break", "continue", "out[at] = -v; return"))
		case choice == 3:
			fmt.Fprintf(&text, "if %s { out[at] = -v; return }\n", cond)
		case choice == 4:
			text.WriteString("mix()\n")
		default:
			text.WriteString(pick("v += int32(u + j)", "u += n", "u = u*3 + int(in[u&7])", "j += 2", "v ^= in[j&31]", "a[v&15] += v", "v += a[j&15]", "v, w = w, v") + "\n")
		}
	}
	return text.String()
}

func TestRandomControlFlow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	bodies := make([]string, 300)
	for i := range bodies {
		bodies[i] = "u, j, w := g.X, i, v+1; var a [20]int32\n" + randomStatements(r, 3, false) + "v += w + a[i] + int32(u+j)"
	}
	accepted := 0
	for _, k := range optimized(t, bodies) {
		if _, err := splitAndCompare(t, k); err == nil {
			accepted++
		}
	}
	if accepted < len(bodies)/2 {
		t.Errorf("only %d of %d kernels were accepted", accepted, len(bodies))
	}
}
