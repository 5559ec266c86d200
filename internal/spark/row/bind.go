package row

import (
	"fmt"
	"reflect"
	"unsafe"
)

// A Binding reads the rows of a schema as a Go type.
type Binding struct {
	schema   Schema
	columns  []int
	members  []Member
	decoders []Decoder
	intoMap  bool
}

// Bind matches a struct's fields to columns by name. A map[string]any takes every
// column, and any other type the only one.
func (s Schema) Bind(t reflect.Type) (*Binding, error) {
	if IsRecord(t) || t == namedValues {
		return s.bindFields(t)
	}
	if len(s.Fields) != 1 {
		return nil, fmt.Errorf("%s takes one column, but there are %s; use a struct", t, s.names())
	}
	b := &Binding{schema: s}
	return b, b.add(0, Member{Type: t})
}

func (s Schema) bindFields(t reflect.Type) (*Binding, error) {
	b := &Binding{schema: s, intoMap: t == namedValues}
	members := make([]Member, len(s.Fields))
	for i, f := range s.Fields {
		members[i] = Member{Name: f.Name, Type: reflect.TypeFor[any]()}
	}
	if !b.intoMap {
		members = Members(t)
	}
	for _, m := range members {
		column, err := s.Find(m.Name)
		if err == nil {
			err = b.add(column, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Binding) add(column int, m Member) error {
	field := b.schema.Fields[column]
	decode, err := b.schema.Decoder(m.Type, field.Type)
	if err != nil {
		return fmt.Errorf("column %s: %w", field.Name, err)
	}
	b.columns, b.members, b.decoders = append(b.columns, column), append(b.members, m), append(b.decoders, decode)
	return nil
}

// Narrow returns the columns that are read. From now on, rows must hold only those.
func (b *Binding) Narrow() []int {
	columns := b.columns
	b.schema, b.columns = b.schema.Pick(columns), make([]int, len(columns))
	for i := range columns {
		b.columns[i] = i
	}
	return columns
}

// Missing reports whether a row has a null where the Go type has no pointer.
func (b *Binding) Missing(data []byte) bool {
	v := Of(data, len(b.schema.Fields))
	for i, column := range b.columns {
		if v.IsNull(column) && b.members[i].Type.Kind() != reflect.Pointer {
			return true
		}
	}
	return false
}

// Decode stores a row at an address that holds a zero.
func (b *Binding) Decode(data []byte, dst unsafe.Pointer) error {
	v := Of(data, len(b.schema.Fields))
	if b.intoMap {
		*(*map[string]any)(dst) = make(map[string]any, len(b.columns))
	}
	for i, column := range b.columns {
		target := unsafe.Add(dst, b.members[i].Offset)
		if b.intoMap {
			target = unsafe.Pointer(new(any))
		}
		if err := b.decoders[i](v, column, target); err != nil {
			return fmt.Errorf("column %s: %w", b.schema.Fields[column].Name, err)
		}
		if b.intoMap {
			(*(*map[string]any)(dst))[b.members[i].Name] = *(*any)(target)
		}
	}
	return nil
}
