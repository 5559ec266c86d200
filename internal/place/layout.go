package place

import (
	"reflect"
	"slices"
	"sync"

	"github.com/volley-hpc/volley/internal/region"
)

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
