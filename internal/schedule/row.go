// Package schedule plans collectives as send and receive tables, and proves the tables right.
//
// A [Planner] turns a [Call] into one [Row] for each rank, with no messages. A row means what running
// its steps in order would mean. An executor may run them in any order that [Row.Needs] allows, and piece by
// piece, so overlap and pipelining are not spelt out in the table. [Check] runs all rows on symbols.
package schedule

import (
	"fmt"
	"strings"
)

// A Buffer is one of a rank's memories during a call.
type Buffer int32

// The buffers of a finished row.
const (
	Src     Buffer = iota // the caller's input, never written
	Dst                   // the caller's output; also the input of a broadcast, and of a reduction in place
	Scratch               // Row.Scratch elements
)

// A Span is a run of elements in a buffer.
type Span struct {
	Buffer  Buffer
	At, Len int
}

// Slice returns the elements of s from i up to j.
func (s Span) Slice(i, j int) Span { return Span{s.Buffer, s.At + i, j - i} }

// End returns the index after the last element.
func (s Span) End() int { return s.At + s.Len }

func (s Span) overlaps(t Span) bool {
	return s.Buffer == t.Buffer && max(s.At, t.At) < min(s.End(), t.End())
}

func (s Span) String() string {
	return fmt.Sprintf("%s[%d:%d]", [...]string{"src", "dst", "scratch"}[min(s.Buffer, Scratch)], s.At, s.End())
}

// A Kind says what a step does. Below, + is the call's operation, which need not commute.
type Kind uint8

// The kinds of step.
const (
	Send    Kind = iota // From goes to Peer
	Recv                // To = Peer's message
	Merge               // To = From + Peer's message, or the reverse if PeerFirst
	Copy                // To = From
	Combine             // To = From + With
	Fence               // all earlier steps end before a later one starts
)

// A Mover says who copies a large message when both ends can reach each other's memory.
type Mover uint8

// The movers.
const (
	Pull Mover = iota // the receiver
	Push              // the sender
	Both              // each a half, for a sender with nothing else to do
)

// A Step is one entry of a table. The nth message that a rank sends to a peer is the nth that the peer receives
// from it. A message may be empty.
type Step struct {
	Kind           Kind
	Mover          Mover // of a Send
	PeerFirst      bool
	Peer           int
	To, From, With Span
}

// Len returns the number of elements that the step handles.
func (s *Step) Len() int { return max(s.To.Len, s.From.Len) }

// Receives reports whether the step takes a message.
func (s *Step) Receives() bool { return s.Kind == Recv || s.Kind == Merge }

func (s Step) String() string {
	switch s.Kind {
	case Send:
		return fmt.Sprintf("send %v to %d%s", s.From, s.Peer, [...]string{"", ", push", ", push and pull"}[s.Mover])
	case Recv:
		return fmt.Sprintf("%v = from %d", s.To, s.Peer)
	case Merge:
		if s.PeerFirst {
			return fmt.Sprintf("%v = from %d + %v", s.To, s.Peer, s.From)
		}
		return fmt.Sprintf("%v = %v + from %d", s.To, s.From, s.Peer)
	case Copy:
		return fmt.Sprintf("%v = %v", s.To, s.From)
	case Combine:
		return fmt.Sprintf("%v = %v + %v", s.To, s.From, s.With)
	}
	return "fence"
}

// Window bounds the steps in progress: a step starts only when those Window or more places before it have ended.
const Window = 64

// A Row is one rank's part of a table.
type Row struct {
	Steps   []Step
	Scratch int // elements
	Piece   int // bytes to send to one peer before turning to the next step; 0 turns pipelining off
}

func (r Row) String() string {
	var text strings.Builder
	for _, step := range r.Steps {
		fmt.Fprintln(&text, step)
	}
	return text.String()
}

// A Need holds a step behind an earlier one. The later step may handle its first Free elements regardless.
// It may handle element x beyond those once the earlier step has handled more than x+Shift elements,
// or at least Until.
type Need struct {
	Step               int
	Free, Shift, Until int
}

// Whole is the Until of a need that lasts until the earlier step has ended.
const Whole = int(^uint(0) >> 1)

// Limit returns how many elements the later step may handle while the earlier one, not yet ended, has handled done.
// It is negative if the step may not even start.
func (n Need) Limit(done int) int {
	switch {
	case n.Until == Whole:
		return -1
	case done >= n.Until:
		return Whole
	}
	return max(n.Free, done-n.Shift)
}

// Needs appends what holds back step i within the window: fences, the order of the messages to or from one peer,
// and elements that one step writes and another touches.
func (r Row) Needs(needs []Need, i int) []Need {
	step, queued := &r.Steps[i], false
	for j := i - 1; j >= max(0, i-Window+1); j-- {
		earlier := &r.Steps[j]
		switch {
		case earlier.Kind == Fence:
			return append(needs, Need{Step: j, Until: Whole})
		case step.Kind == Fence:
			needs = append(needs, Need{Step: j, Until: Whole})
		case sameQueue(step, earlier):
			if !queued {
				needs, queued = append(needs, Need{Step: j, Until: Whole}), true
			}
		default:
			needs = conflict(needs, j, step.To, earlier.To)
			needs = conflict(needs, j, step.To, earlier.From)
			needs = conflict(needs, j, step.To, earlier.With)
			needs = conflict(needs, j, step.From, earlier.To)
			needs = conflict(needs, j, step.With, earlier.To)
		}
	}
	return needs
}

func sameQueue(a, b *Step) bool {
	return a.Peer == b.Peer && (a.Kind == Send && b.Kind == Send || a.Receives() && b.Receives())
}

func conflict(needs []Need, step int, later, earlier Span) []Need {
	if !later.overlaps(earlier) {
		return needs
	}
	need := Need{
		Step:  step,
		Free:  max(0, earlier.At-later.At),
		Shift: later.At - earlier.At,
		Until: min(later.End(), earlier.End()) - earlier.At,
	}
	if len(needs) > 0 && needs[len(needs)-1] == need {
		return needs
	}
	return append(needs, need)
}
