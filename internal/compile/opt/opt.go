// Package opt holds the passes that improve a function's IR whatever device
// will run it. None changes a result, or whether and where an item faults.
package opt

import "github.com/volley-hpc/volley/internal/compile/ir"

// maxRounds bounds Simplify. Each level of nested constant loops takes a round.
const maxRounds = 8

// Simplify returns a cheaper copy of f.
func Simplify(f *ir.Func) *ir.Func { return simplify(f, false) }

// simplify can keep arithmetic on loaded values as it is written.
func simplify(f *ir.Func, keepUpdates bool) *ir.Func {
	for range maxRounds {
		r := NewRewriter()
		if keepUpdates {
			r.kept = map[*ir.Node]bool{}
		}
		r.unrollings = chooseUnrollings(f)
		before := ir.Count(f.Body)
		f = r.Rewrite(f)
		pruned := Prune(f)
		split := splitExits(f)
		hoisted := hoist(f)
		if !pruned && !split && !hoisted && len(r.unrollings) == 0 && ir.Count(f.Body) == before {
			break
		}
	}
	return f
}
