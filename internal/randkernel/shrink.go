package randkernel

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// candidatesPerBuild is how many edits share the cost of one gen and link.
const candidatesPerBuild = 32

// An edit replaces the node in a slot with a smaller one.
type edit struct {
	slot **node
	with *node
}

// apply makes the edit and returns the one that undoes it.
func (e edit) apply() edit {
	undo := edit{e.slot, *e.slot}
	*e.slot = e.with
	return undo
}

// Shrink edits k, which has the given failure, for as long as it still fails at the
// same stage and ctx lasts. It returns the final source and its failure, whose
// line numbers count the blank assignments that the source is printed without.
func (c *Checker) Shrink(ctx context.Context, k *Kernel, failure *Failure) (string, *Failure) {
	// failing returns the positions of the sources that fail, and their failures.
	failing := func(sources []string) (positions []int, failures []*Failure) {
		all, err := c.Check(ctx, sources, failure.Stage)
		for i, f := range all {
			if err == nil && f != nil && f.Stage == failure.Stage {
				positions, failures = append(positions, i), append(failures, f)
			}
		}
		return positions, failures
	}
	for tried := map[attempt]bool{}; ctx.Err() == nil; {
		edits, sources := k.candidates(tried)
		if len(edits) == 0 {
			break
		}
		// Edits that each keep the failure often keep it together.
		positions, failures := failing(sources)
		var kept []edit
		var together []string
		for _, i := range positions {
			if source := k.sourceWith(append(kept, edits[i])...); typeCheck(source) == nil && !slices.Contains(together, source) {
				kept, together = append(kept, edits[i]), append(together, source)
			}
			delete(tried, edits[i].attempt())
		}
		if len(kept) == 0 {
			continue
		}
		count, next := 1, failures[0]
		if positions, failures = failing(together[1:]); len(positions) > 0 {
			count, next = positions[len(positions)-1]+2, failures[len(failures)-1]
		}
		for _, e := range kept[:count] {
			e.apply()
		}
		failure = next
	}
	return withoutBlanks(k.Source()), failure
}

// An attempt identifies an edit from one round to the next.
type attempt struct {
	slot **node
	text string
}

func (e edit) attempt() attempt { return attempt{e.slot, e.with.String()} }

// candidates returns the untried edits that save the most and leave valid Go, with
// the source after each.
func (k *Kernel) candidates(tried map[attempt]bool) (edits []edit, sources []string) {
	bySaving := map[int][]edit{}
	for _, root := range append([]*node{k.body}, k.helpers...) {
		root.walk(func(n *node) {
			for i, part := range n.parts {
				for _, with := range replacements(part) {
					if saving := len(part.String()) - len(with.String()); saving > 0 {
						bySaving[saving] = append(bySaving[saving], edit{&n.parts[i], with})
					}
				}
			}
		})
	}
	current := k.Source()
	for _, saving := range slices.Backward(slices.Sorted(maps.Keys(bySaving))) {
		for _, e := range bySaving[saving] {
			if len(edits) == candidatesPerBuild {
				return edits, sources
			}
			if tried[e.attempt()] {
				continue
			}
			// An edit that is not valid now may be once a variable's uses are gone.
			source := k.sourceWith(e)
			if source != current && !slices.Contains(sources, source) && typeCheck(source) == nil {
				tried[e.attempt()] = true
				edits, sources = append(edits, e), append(sources, source)
			}
		}
	}
	return edits, sources
}

// replacements lists what may stand for n: something trivial, or the nearest
// nodes of its own kind within it.
func replacements(n *node) (list []*node) {
	switch {
	case n.statement:
		list = []*node{{}}
	case n.value == nil:
		return nil
	case n.value.members == nil:
		list = []*node{{text: "in" + n.value.title() + "[i]", value: n.value}, {text: n.value.literal(0), value: n.value}}
	}
	var search func(*node)
	search = func(outer *node) {
		for _, part := range outer.parts {
			if n.statement && part.statement || n.value != nil && part.value == n.value {
				list = append(list, part)
			} else {
				search(part)
			}
		}
	}
	search(n)
	return list
}

func (k *Kernel) sourceWith(edits ...edit) string {
	for _, e := range edits {
		defer e.apply().apply()
	}
	return k.Source()
}

var blankPattern = regexp.MustCompile(`\t+_ = \w+\n`)

// withoutBlanks drops the blank assignments that no variable needs.
func withoutBlanks(source string) string {
	for _, line := range blankPattern.FindAllString(source, -1) {
		if shorter := strings.Replace(source, line, "", 1); typeCheck(shorter) == nil {
			source = shorter
		}
	}
	return source
}
