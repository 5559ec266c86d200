package place

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/region"
)

// damage is bytes that a failed command may have written.
type damage struct {
	set   region.Set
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
	if len(set) == 0 {
		return
	}
	if inherited, ok := errors.AsType[*SpoiledError](err); ok {
		err = inherited.Cause
	}
	s.heal(set)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hurt.Store(true)
	s.damage = append(s.damage, damage{set, err})
}

// heal records that a set has been overwritten.
func (s *Store) heal(set region.Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.damage) == 0 {
		return
	}
	set = s.layout.withPadding(set)
	for i := range s.damage {
		s.damage[i].set = s.damage[i].set.Subtract(set)
	}
	s.damage = slices.DeleteFunc(s.damage, func(d damage) bool { return len(d.set) == 0 })
}

// check returns the error of reading a set.
func (s *Store) check(set region.Set) error {
	if !s.hurt.Load() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.damage {
		if d.set.Meets(set) {
			return &SpoiledError{d.cause}
		}
	}
	return nil
}

// damaged reports whether any byte within the launch's extents is.
func (l *Launch) damaged() bool {
	for i, e := range l.Extents {
		if !e.Touched.Empty() && l.Views[i].Store.check(region.Set{e.Touched}) != nil {
			return true
		}
	}
	return false
}

// inherited returns the error of a launch that may read damage.
func (l *Launch) inherited() error {
	for i, use := range l.uses(l.survey.Whole(), region.Exact) {
		if err := l.stores[i].check(use.Read); err != nil {
			return err
		}
	}
	return nil
}

func (l *Launch) spoil(err error) {
	for i, use := range l.uses(l.survey.Whole(), region.Exact) {
		l.stores[i].spoil(use.Written, err)
	}
	l.Dst.Spoil(err)
}

// heal takes what healed has returned, after the launch has succeeded.
func (l *Launch) heal(healed []region.Set) {
	for i, set := range healed {
		l.stores[i].heal(set)
	}
	if !l.Dst.Span.Empty() {
		l.Dst.Store.heal(region.Set{l.Dst.Span})
	}
}

// healed returns what the launch overwrites in each store. Where the footprint leaves
// that open, it may rehearse the launch.
func (l *Launch) healed(ctx context.Context, mayRehearse bool) []region.Set {
	whole := l.survey.Whole()
	uses := l.uses(whole, region.Exact)
	healed, open := make([]region.Set, len(uses)), false
	for i, use := range uses {
		healed[i] = l.overwritten(i, whole, region.Exact.Spans)
		open = open || l.stores[i].check(use.Written.Subtract(healed[i])) != nil
	}
	if open && mayRehearse && l.canRehearse() {
		for _, mark := range []byte{0x55, 0xaa} {
			for i, set := range l.rehearse(ctx, mark) {
				healed[i] = healed[i].Union(set)
			}
		}
	}
	return healed
}

// canRehearse reports whether the launch can run on copies in the host's memory.
func (l *Launch) canRehearse() bool {
	const mostGathered = 256 << 20
	var gathered int64
	for buffer, e := range l.Extents {
		if !e.Written.Empty() && l.Kernel.Variables && l.Views[buffer].Store.borrowed && cpu.Best().RunsGo(l.Kernel) {
			return false
		}
		if !e.Touched.Empty() && l.Views[buffer].Store.distributed() != nil {
			gathered += e.Touched.Size()
		}
	}
	return gathered <= mostGathered
}

// rehearse runs the launch on copies in which damaged bytes, which it does not read, hold
// a mark. It returns those that no longer do. A written byte cannot equal two marks.
func (l *Launch) rehearse(ctx context.Context, mark byte) []region.Set {
	uses, stores := l.uses(l.survey.Whole(), coarse), slices.Clone(l.stores)
	marked := make([]region.Set, len(stores))
	for i, s := range l.stores {
		if len(uses[i].Written) == 0 {
			continue
		}
		stores[i] = s.blank()
		defer stores[i].Close()
		host, err := s.Host(ctx, uses[i].Touched(), nil)
		if err == nil {
			host, err = stores[i].take(ctx, host, uses[i].Touched())
		}
		if err != nil {
			return nil
		}
		marked[i] = s.damagedSet().Intersect(uses[i].Written)
		for _, span := range marked[i] {
			repeat(span.Of(host), []byte{mark})
		}
	}
	trial := l.substitute(stores)
	j := trial.job(trial.newTask(l.survey.Whole(), region.WholeGrain(l.Kernel, l.Size)))
	j.Args = l.Kernel.Blocks.Clone(l.Args)
	defer l.Kernel.Blocks.Release(j.Args)
	if trial.stageOnHost(ctx, j.Part, j.Args) != nil || rehearser(l).RunPart(ctx, j) != nil {
		return nil
	}
	written := make([]region.Set, len(stores))
	for i, set := range marked {
		for _, span := range set {
			for at := span.Start; at < span.End; at++ {
				if stores[i].host.bytes[at] != mark {
					written[i] = written[i].Append(region.Span{Start: at, End: at + 1})
				}
			}
		}
	}
	return written
}

func rehearser(l *Launch) cpu.Device {
	if l.Serial {
		return cpu.Device{ISA: driver.Go, MaxThreads: 1}
	}
	return cpu.Best()
}

func (s *Store) damagedSet() (all region.Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.damage {
		all = all.Union(d.set)
	}
	return all
}

// A Layout knows the bytes of an element that no field occupies. No kernel stores to
// those, so they heal along with a field next to them.
type Layout struct {
	size    int64
	padding region.Set
}

var layouts sync.Map // of reflect.Types

// LayoutOf returns the layout of a type that holds only numbers and bools.
func LayoutOf(t reflect.Type) (_ Layout, plain bool) {
	if known, ok := layouts.Load(t); ok {
		return known.(Layout), true
	}
	var occupied region.Set
	if !addFields(&occupied, t, 0) {
		return Layout{}, false
	}
	size := int64(t.Size())
	layout := Layout{size, region.SetOf(region.Span{End: size}).Subtract(occupied)}
	layouts.Store(t, layout)
	return layout, true
}

func addFields(occupied *region.Set, t reflect.Type, offset int64) (plain bool) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			into := occupied
			if field.Name == "_" {
				into = new(region.Set)
			}
			if !addFields(into, field.Type, offset+int64(field.Offset)) {
				return false
			}
		}
	case reflect.Array:
		for i := range int64(t.Len()) {
			if !addFields(occupied, t.Elem(), offset+i*int64(t.Elem().Size())) {
				return false
			}
		}
	default:
		*occupied = occupied.Append(region.Span{Start: offset, End: offset + int64(t.Size())})
		return t.Kind() <= reflect.Complex128
	}
	return true
}

func (l Layout) withPadding(set region.Set) region.Set {
	if len(l.padding) == 0 {
		return set
	}
	padded := slices.Clone(set)
	for i, span := range set {
		for _, pad := range l.padding {
			if span.End%l.size == pad.Start && pad.Start > 0 {
				padded[i].End += pad.Size()
			}
			if span.Start%l.size == pad.End {
				padded[i].Start -= pad.Size()
			}
		}
	}
	return region.SetOf(padded...)
}
