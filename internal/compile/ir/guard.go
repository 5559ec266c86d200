package ir

// A Guard is something that must be so for control to reach a node.
type Guard struct {
	// If's condition has this Value. If is nil where an earlier construct may
	// have been left early in some more involved way.
	If    *Node
	Value bool
}

// WalkGuarded is Walk, with the guards of each node, outermost first. The slice
// is valid only during the call.
func WalkGuarded(body []*Node, visit func(n *Node, guards []Guard)) {
	w := guardWalker{visit: visit, depth: map[*Node]int{}, rejoins: map[*Node]int{}}
	w.body(body, nil, 0)
}

type guardWalker struct {
	visit   func(*Node, []Guard)
	depth   map[*Node]int
	rejoins map[*Node]int
}

// body returns the depth of the outermost construct that a Break in it leaves.
func (w *guardWalker) body(body []*Node, guards []Guard, depth int) (outermost int) {
	outermost = depth
	for _, n := range body {
		w.visit(n, guards)
		if n.Op == Break {
			w.rejoins[n.Target]++
			outermost = min(outermost, w.depth[n.Target])
		}
		if !n.Op.IsConstruct() {
			continue
		}
		w.depth[n] = depth
		var left int
		after := Guard{}
		if n.Op == If {
			left = w.body(n.Body, append(guards, Guard{n, true}), depth+1)
			thenRejoins := w.rejoins[n]
			left = min(left, w.body(n.Else, append(guards, Guard{n, false}), depth+1))
			if stays := thenRejoins > 0; w.rejoins[n] == 1 && len(n.Arm(stays)) == 1 {
				after = Guard{n, stays}
			}
		} else {
			left = w.body(n.Body, guards, depth+1)
		}
		if left < depth {
			guards = append(guards, after)
		}
		outermost = min(outermost, left)
	}
	return outermost
}

// Arm returns the body that an If runs when its condition has the given value.
func (n *Node) Arm(cond bool) []*Node {
	if cond {
		return n.Body
	}
	return n.Else
}

// Conjuncts calls visit for each simple condition that must have the value it is
// given, if cond is to have the given value.
func Conjuncts(cond *Node, value bool, visit func(cond *Node, value bool)) {
	type claim struct {
		cond  *Node
		value bool
	}
	seen := map[claim]bool{}
	var split func(cond *Node, value bool)
	split = func(cond *Node, value bool) {
		if seen[claim{cond, value}] {
			return
		}
		seen[claim{cond, value}] = true
		switch {
		case cond.Op == Not:
			split(cond.Args[0], !value)
		case cond.Op == And && value, cond.Op == Or && !value:
			split(cond.Args[0], value)
			split(cond.Args[1], value)
		default:
			visit(cond, value)
		}
	}
	split(cond, value)
}
