package place

import (
	"context"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// A shadow is a copy of a store that a part of a launch works on, so that only what
// the part really writes reaches the original. It finds that in one of three ways.
type shadow struct {
	original, copy *Store
	written        region.Set

	merger  driver.Merger // if the part accumulates, from the identity
	sure    region.Set    // if the footprint tells exactly
	before  *Store        // otherwise, the written set as it was
	writers []writer
}

// A writer is a buffer through which a shadow is written.
type writer struct {
	span  region.Span
	cells region.Cells
}

func newShadow(ctx context.Context, l *Launch, store int, part driver.Box, use region.Use, sharing region.Sharing) (*shadow, error) {
	s := &shadow{original: l.stores[store], copy: l.stores[store].blank(), written: use.Written}
	for buffer, o := range l.operands {
		if o.Array == store && !l.Extents[buffer].Written.Empty() {
			s.writers = append(s.writers, writer{l.Views[buffer].Span, l.survey.Cells(buffer)})
			if sharing == region.Combined {
				s.merger = l.Kernel.Buffers[buffer].Merger
			}
		}
	}
	err := s.fill(ctx, l, store, part, use)
	if err != nil {
		s.close()
	}
	return s, err
}

// blank returns a temporary store of zeros, of the same size and alignment.
func (s *Store) blank() *Store {
	other := NewStore(s.size, Layout{})
	other.temporary, other.skew = true, s.skew
	return other
}

func (s *shadow) fill(ctx context.Context, l *Launch, store int, part driver.Box, use region.Use) error {
	original, err := s.original.Host(ctx, use.Touched(), nil)
	if err != nil {
		return err
	}
	if s.merger != nil {
		private, err := s.copy.Host(ctx, nil, s.written)
		if err == nil {
			for _, span := range s.written {
				s.merger.Clear(span.Of(private))
			}
		}
		return err
	}
	const mostSpans = 1 << 16 // beyond which comparing is cheaper
	sure := l.overwritten(store, part, mostSpans)
	if len(sure) > 0 && len(l.uses(part, region.Precision{Spans: mostSpans})[store].Written.Subtract(sure)) == 0 {
		s.sure = sure
		_, err := s.copy.take(ctx, original, use.Read)
		return err
	}
	// The original may be changing where this part does not write, so it is read only once.
	copied, err := s.copy.take(ctx, original, use.Touched())
	if err == nil {
		s.before = s.original.blank()
		_, err = s.before.take(ctx, copied, s.written)
	}
	return err
}

// take copies a set from the host's memory of a like store, and returns its own.
// Other goroutines may be writing bytes that the launch never looks at.
//
//go:norace
func (s *Store) take(ctx context.Context, from []byte, set region.Set) ([]byte, error) {
	to, err := s.Host(ctx, nil, set)
	if err == nil {
		for _, span := range set {
			copy(span.Of(to), span.Of(from))
		}
	}
	return to, err
}

// merge gives the original what the part has written.
func (s *shadow) merge(ctx context.Context) error {
	after, err := s.copy.Host(ctx, s.written, nil)
	if err != nil {
		return err
	}
	original, err := s.original.Host(ctx, s.written, s.written)
	if err != nil {
		return err
	}
	store := func(span region.Span) { copy(span.Of(original), span.Of(after)) }
	switch {
	case s.merger != nil:
		for _, span := range s.written {
			s.merger.Merge(span.Of(original), span.Of(after))
		}
	case s.before == nil:
		for _, span := range s.sure {
			store(span)
		}
	default:
		for _, w := range s.writers {
			for _, span := range s.written.Intersect(region.Set{w.span}) {
				w.cells.Changed(span.Of(s.before.host.bytes), span.Of(after), span.Start-w.span.Start, func(changed region.Span) {
					store(changed.Shift(span.Start))
				})
			}
		}
	}
	return nil
}

func (s *shadow) close() {
	s.copy.Close()
	if s.before != nil {
		s.before.Close()
	}
}
