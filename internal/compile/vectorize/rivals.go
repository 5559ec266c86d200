package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Which body runs a loop or a parser fastest may depend on what the compiler cannot know: the lengths of rows, how they fall in the cache,
// and how well branches are predicted. An entry then holds rivals of its wide body, and launches time them.
// A rival's estimate is at most so many times the best, if both are of one kind, if only one is scalar, if the other is also staged,
// and if it is scalar where all lanes but one may idle.
const likeDoubt, scalarDoubt, stagingDoubt, idlingDoubt = 1.5, 4, 2, 12

// findRivals takes up to a scalar one and a vector one from the other choices, which have one row.
func (c *Choice) findRivals(others []Choice) {
	k, wide := c.wide.of, c.wide
	if k.OfGroups || wide.height() > 1 || wide.staged != nil || !ir.ContainsUsually(wide.Body, isLoop) && !wide.parses() {
		return
	}
	if f := c.plan.Wide.Unskipping; f != nil && wide.size.Lanes == 1 && wide.along == nil {
		c.rivals = append(c.rivals, fullBody(k, f, oneItem, c.target))
	}

	others = slices.DeleteFunc(slices.Clone(others), func(o Choice) bool { return o.wide == wide || !c.doubts(o) })
	slices.SortStableFunc(others, func(a, b Choice) int { return cmp.Compare(a.Cost, b.Cost) })
	for _, scalar := range []bool{true, false} {
		if at := slices.IndexFunc(others, func(o Choice) bool { return o.wide.isScalar() == scalar }); at >= 0 {
			c.rivals = append(c.rivals, others[at].wide)
		}
	}
}

func (b *body) isScalar() bool { return b.size.Lanes == 1 }

// doubts reports whether another choice could well be the faster. The widest gangs are not worth their code.
func (c *Choice) doubts(other Choice) bool {
	const mostRegisters = 2
	switch own, rival := c.wide, other.wide; {
	case rival.size.Lanes > mostRegisters*c.target.VectorBytes()/ir.I32.Size() || own.isScalar() && rival.isScalar():
		return false
	case rival.isScalar() && own.idling() > 1:
		return other.Cost <= idlingDoubt*c.Cost && own.of.Reduction == nil
	case own.isScalar() || rival.isScalar(): // a reduction's totals lie in lanes, or do not
		return other.Cost <= scalarDoubt*c.Cost && (own.dependsOnData() || rival.dependsOnData()) && own.of.Reduction == nil
	default:
		return other.Cost <= likeDoubt*c.Cost && (own.idling() > 1 || own.gathersInLoop())
	}
}

// dependsOnData reports whether a body's lanes may idle or store one by one, or its vectors run along rows of unknown length.
func (l *layout) dependsOnData() bool {
	return l.idling() > 1 || l.parses() || ir.ContainsUsually(l.Body, func(n *ir.Node) bool {
		if s := l.strips[n]; s != nil {
			return len(s.totals)+len(s.scans) > 0 && s.constantTrips() == 0 || s.mayStop()
		}
		return isLoop(n) && ir.Contains(n.Body, l.storesApart)
	})
}

// parses reports whether a body has branches that lead to gathers, one after another. Scalar code wins if it can predict them.
func (l *layout) parses() bool {
	const leastBranches = 3
	return l.size.Lanes > 1 && !ir.ContainsUsually(l.Body, isLoop) && l.branchesToGathers(l.Body) >= leastBranches
}

func (l *layout) gathersInLoop() bool {
	return ir.ContainsUsually(l.Body, func(n *ir.Node) bool { return isLoop(n) && ir.Contains(n.Body, l.isApart) })
}

// contenders returns the wide body and its rivals, each with its number if there are several.
func (c Choice) contenders() []*body {
	all := append([]*body{c.wide}, c.rivals...)
	for i, b := range all {
		if len(all) > 1 {
			numbered := *b
			numbered.number, all[i] = new(i), &numbered
		}
	}
	return all
}

// byLanes orders bodies by their lanes, and then by their rows.
func byLanes(a, b *body) int { return cmp.Or(a.size.Lanes-b.size.Lanes, a.size.Rows-b.size.Rows) }
