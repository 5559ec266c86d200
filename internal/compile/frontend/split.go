package frontend

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// SplitDirective begins a line that says how a kernel's slices travel between ranks.
const SplitDirective = directivePrefix + "split"

// A Way is how a slice travels. The first three are in order of their reach.
type Way uint8

// The ways.
const (
	Block      Way = iota // each item has elements of its own
	Halo                  // items also touch those of items nearby
	All                   // any item may touch any element
	Accumulate            // any item may accumulate into any element
)

var wayNames = []string{"block", "halo", "all", "accumulate"}

func (w Way) String() string { return wayNames[w] }

// A Split is one word of a split directive.
type Split struct {
	Name string
	Way  Way
	// Width is a halo's, in elements: a number, the name of an integer argument, or empty.
	Width string
	Pos   token.Pos // of a word that was written
	Why   string    // of one that was inferred; empty if the slice is never touched
}

func (s Split) String() string {
	if s.Width != "" {
		return fmt.Sprintf("%s=%v(%s)", s.Name, s.Way, s.Width)
	}
	return fmt.Sprintf("%s=%v", s.Name, s.Way)
}

// IsSplitDirective reports whether a comment is one.
func IsSplitDirective(comment string) bool {
	rest, found := strings.CutPrefix(comment, SplitDirective)
	return found && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// splits returns the words of the split directives in a group of comments.
func (p *program) splits(group *ast.CommentGroup, ofKernel bool) (all []Split) {
	for _, comment := range group.List {
		if !IsSplitDirective(comment.Text) {
			continue
		}
		if !ofKernel {
			p.refuse(comment.Pos(), "misplaced directive; put it next to the %s line", kernelDirective)
		}
		text, _, _ := strings.Cut(comment.Text[len(SplitDirective):], "//")
		for word := range strings.FieldsSeq(text) {
			s, err := parseSplit(word)
			if s.Pos = comment.Pos(); err != nil {
				p.refuse(s.Pos, "%v", err)
			} else if slices.ContainsFunc(all, func(earlier Split) bool { return earlier.Name == s.Name }) {
				p.refuse(s.Pos, "%s= is given twice; keep one", s.Name)
			} else {
				all = append(all, s)
			}
		}
	}
	return all
}

func parseSplit(word string) (s Split, err error) {
	name, value, _ := strings.Cut(word, "=")
	way, width, bounded := strings.Cut(value, "(")
	width, closed := strings.CutSuffix(width, ")")
	number := slices.Index(wayNames, way)
	if !IsSplitName(name) || number < 0 || bounded && (Way(number) != Halo || !closed) {
		return s, fmt.Errorf("bad split %q; write name=block, name=halo, name=halo(width), name=all or name=accumulate", word)
	}
	if _, err := strconv.ParseUint(width, 10, 40); bounded && err != nil && !IsSplitName(width) {
		return s, fmt.Errorf("bad width in %q; write a number of elements, or the name of an integer argument", word)
	}
	return Split{Name: name, Way: Way(number), Width: width}, nil
}

// IsSplitName reports whether a directive can spell the name of a part of an argument, as in m.Values or rows[1].
func IsSplitName(name string) bool {
	for i, part := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		if _, err := strconv.ParseUint(part, 10, 31); !token.IsIdentifier(part) && (err != nil || i == 0) {
			return false
		}
	}
	return name != "" && !strings.ContainsRune(".[]", rune(name[0]))
}
