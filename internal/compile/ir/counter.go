package ir

import "slices"

// Exits reports whether n is an If with an arm that is a lone Break out of an
// enclosing construct, while the other arm is a lone Break to n with no values.
// It returns the first Break and the value of the condition that selects it.
func Exits(n *Node) (exit *Node, when bool, ok bool) {
	if n.Op != If || len(n.Body) != 1 || len(n.Else) != 1 || len(n.Results) > 0 {
		return nil, false, false
	}
	then, otherwise := n.Body[0], n.Else[0]
	if then.Op != Break || otherwise.Op != Break || (then.Target == n) == (otherwise.Target == n) {
		return nil, false, false
	}
	if otherwise.Target == n {
		return then, true, true
	}
	return otherwise, false, true
}

// A Counter is a loop parameter that moves by a constant step towards a limit
// that is fixed before the loop starts.
type Counter struct {
	Param, Start *Node
	Step         int64
	// Test is the If, in the loop's own body, that leaves the loop at the limit.
	// Past it Param+Offset is below Limit if Step is positive, and above it
	// otherwise, compared as signed numbers; or equal to it, if Inclusive.
	// The step or the offset may wrap Param round if Limit is near its type's end.
	Test      *Node
	Limit     *Node
	Offset    int64
	Inclusive bool
}

// Counters returns the counters of a simplified Loop, or of an Each. Those of an
// Each have no Test, and are always below their Limit.
func Counters(loop *Node) []Counter {
	if loop.Op == Each {
		counters, zero := make([]Counter, len(loop.Params)), &Node{Op: Const, Type: I64}
		for i, param := range loop.Params {
			counters[i] = Counter{Param: param, Start: zero, Step: 1, Limit: loop.Args[i]}
		}
		return counters
	}
	next := loop.Body[len(loop.Body)-1]
	if next.Op != Continue {
		return nil
	}
	inside := RegionOf(loop)
	var counters []Counter
	for i, param := range loop.Params {
		base, step := SplitOffset(next.Args[i])
		if base != param || step == 0 {
			continue
		}
		for _, n := range loop.Body {
			c := Counter{Param: param, Start: loop.Args[i], Step: step, Test: n}
			if _, when, ok := Exits(n); ok {
				Conjuncts(n.Args[0], !when, func(cond *Node, holds bool) { c.findLimit(cond, holds, inside) })
			}
			if c.Limit != nil {
				counters = append(counters, c)
				break
			}
		}
	}
	return counters
}

// findLimit looks for the counter's limit in a condition that has the value holds.
func (c *Counter) findLimit(cond *Node, holds bool, inside Region) {
	if c.Limit != nil || cond.Op != Lt && cond.Op != Le || !cond.Args[0].Type.IsInt() {
		return
	}
	moving, limit := cond.Args[0], cond.Args[1]
	if holds != (c.Step > 0) {
		moving, limit = limit, moving
	}
	if base, offset := SplitOffset(moving); base == c.Param && !inside.Defines(limit) {
		c.Limit, c.Offset, c.Inclusive = limit, offset, (cond.Op == Le) == holds
	}
}

// SplitOffset writes n as a value plus an integer constant.
func SplitOffset(n *Node) (base *Node, offset int64) {
	if n.Op == Add && n.Type.IsInt() && n.Args[1].Op == Const {
		return n.Args[0], n.Args[1].Int()
	}
	return n, 0
}

// Stepping returns the counter of a plain loop: it moves up by one, is tested before all else
// that has an effect, and is the only way out.
func Stepping(loop *Node) (c Counter, ok bool) {
	if loop.Op != Loop {
		return c, false
	}
	for _, c = range Counters(loop) {
		if c.IsUnit() {
			return c, c.IsOnlyWayOut()
		}
	}
	return c, false
}

// IsUnit reports whether a Loop's counter moves up by one, and its Test is only that it is below the limit.
func (c Counter) IsUnit() bool {
	return c.Step == 1 && c.Offset == 0 && !c.Inclusive && c.Test.Args[0].Op.IsCompare()
}

// IsOnlyWayOut reports whether nothing but the limit ends a Loop, and it is tested before all else that has an effect.
func (c Counter) IsOnlyWayOut() bool {
	head, rest := c.Parts()
	exit, _, _ := Exits(c.Test)
	return c.Test.Args[0].Op.IsCompare() && exit.Target == c.Param.Target && !slices.ContainsFunc(head, func(n *Node) bool { return !n.Op.IsPure() }) && !Escapes(rest)
}

// Parts returns the loop's nodes before its Test, and those after it, less the Continue.
func (c Counter) Parts() (head, rest []*Node) {
	body := c.Param.Target.Body
	at := slices.Index(body, c.Test)
	return body[:at], body[at+1 : len(body)-1]
}

// Escapes reports whether control may leave some nodes other than at their end, or by a Check.
func Escapes(nodes []*Node) bool {
	inside := map[*Node]bool{}
	return Contains(nodes, func(n *Node) bool {
		inside[n] = true
		return n.Op == Unreachable || n.Op == Break && !inside[n.Target]
	})
}
