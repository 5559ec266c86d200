package place

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"github.com/volley-hpc/volley/internal/region"
)

// damage is bytes that a failed command may have written. A store keeps it in rising order.
type damage struct {
	span  region.Span
	cause error
}

// A SpoiledError is the error of a command that reads what a failed one may have written.
type SpoiledError struct {
	Cause error // of the command that failed by itself
}

func (e *SpoiledError) Error() string {
	return "it reads what a failed command may have written: " + e.Cause.Error()
}

func (e *SpoiledError) Unwrap() error { return e.Cause }

// Spoil makes the readers of a view fail with an error, until it is overwritten.
func (v View) Spoil(err error) {
	if !v.Span.Empty() {
		v.Store.spoil(region.Set{v.Span}, err)
	}
}

func (s *Store) spoil(set region.Set, err error) {
	if inherited, ok := errors.AsType[*SpoiledError](err); ok {
		err = inherited.Cause
	}
	if len(set) > 0 {
		s.hurt.Store(true)
		s.mark(set, err)
	}
}

// heal records that a set has been overwritten.
func (s *Store) heal(set region.Set) {
	if len(set) > 0 && s.hurt.Load() {
		s.mark(s.layout.withPadding(set), nil)
	}
}

// mark replaces the damage in a set by that of a cause, or by none if that is nil.
func (s *Store) mark(set region.Set, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hull := set.Hull()
	first, end := s.damageIn(region.Span{Start: hull.Start - 1, End: hull.End + 1})
	var runs []damage
	for _, d := range s.damage[first:end] {
		for _, left := range (region.Set{d.span}).Subtract(set) {
			runs = append(runs, damage{left, d.cause})
		}
	}
	if cause != nil {
		for _, span := range set {
			runs = append(runs, damage{span, cause})
		}
		runs = joined(runs)
	}
	s.damage = slices.Replace(s.damage, first, end, runs...)
}

// joined sorts runs, and makes one of neighbours that would fail a reader alike, as those
// of a cancelled backlog do.
func joined(runs []damage) []damage {
	slices.SortFunc(runs, func(a, b damage) int { return cmp.Compare(a.span.Start, b.span.Start) })
	kept := runs[:1]
	for _, d := range runs[1:] {
		if last := &kept[len(kept)-1]; last.span.End == d.span.Start && last.cause.Error() == d.cause.Error() {
			last.span.End = d.span.End
		} else {
			kept = append(kept, d)
		}
	}
	return kept
}

// damageIn returns the bounds of the runs that meet a span. The store is locked.
func (s *Store) damageIn(span region.Span) (first, end int) {
	first = sort.Search(len(s.damage), func(i int) bool { return s.damage[i].span.End > span.Start })
	return first, sort.Search(len(s.damage), func(i int) bool { return s.damage[i].span.Start >= span.End })
}

// check returns the error of reading a set.
func (s *Store) check(set region.Set) error {
	if !s.hurt.Load() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, span := range set {
		if first, end := s.damageIn(span); first < end {
			return &SpoiledError{s.damage[first].cause}
		}
	}
	return nil
}

// damagedIn returns the bytes of a set that are damaged.
func (s *Store) damagedIn(set region.Set) (damaged region.Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, end := s.damageIn(set.Hull())
	for _, d := range s.damage[first:end] {
		damaged = damaged.Append(d.span)
	}
	return damaged.Intersect(set)
}
