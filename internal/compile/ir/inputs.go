package ir

import "slices"

// Inputs is the set of things, other than the launch's scalars, lengths and
// range, that a value is computed from.
type Inputs uint8

// The inputs. A value that is FromData may differ along any axis, though it lacks the others.
const (
	FromX Inputs = 1 << iota
	FromY
	FromZ
	FromLoop // how often a loop has repeated
	FromData // memory, or the way that control took
	FromItem = FromX | FromY | FromZ
)

// InputsOf remembers the Inputs of each value.
type InputsOf map[*Node]Inputs

// Of returns n's inputs.
func (known InputsOf) Of(n *Node) Inputs {
	in, ok := known[n]
	if ok {
		return in
	}
	switch n.Op {
	case Item, InGroup, Group:
		in = FromX << n.Imm
	case Param:
		in = FromData
		if loop := n.Target; loop != nil && loop.Op == Each {
			in = FromLoop
		} else if loop != nil && Last(loop.Body).Op == Continue {
			if base, _ := SplitOffset(Last(loop.Body).Args[n.Imm]); base == n {
				in = FromLoop | known.Of(loop.Args[n.Imm])
			}
		}
	case Load, Atomic, Result:
		in = FromData
	}
	for _, arg := range n.Args {
		in |= known.Of(arg)
	}
	known[n] = in
	return in
}

// UsesY reports whether f reads its item's Y.
func UsesY(f *Func) bool {
	return Contains(f.Body, func(n *Node) bool {
		return slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Op == Item && arg.Imm == 1 })
	})
}
