// Package row converts between Go values and Spark's UnsafeRow format.
//
// A row is a bit for each field that is null, in 64-bit words; an 8-byte slot for
// each field; and then the values that do not fit a slot, each padded to 8 bytes.
// The slot of such a value holds its offset in the high half and its size in the
// low. An array starts with its 8-byte count, and its slots are only as wide as
// its elements. A map is the 8-byte size of its array of keys, that array, and
// the array of values.
package row

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Kind is a family of Spark types.
type Kind uint8

// The kinds. Those of type Other can only pass through Spark untouched.
const (
	Other Kind = iota
	Void
	Bool
	Byte
	Short
	Int
	Long
	Float
	Double
	Date           // days since 1970
	Timestamp      // microseconds since 1970, in UTC
	LocalTimestamp // likewise, on a clock in no zone
	Months
	Micros
	Decimal
	String
	Binary
	Array
	Map
	Struct
)

var kinds = [...]struct {
	json, sql string
	width     int
}{
	Void: {"void", "VOID", 0}, Bool: {"boolean", "BOOLEAN", 1},
	Byte: {"byte", "TINYINT", 1}, Short: {"short", "SMALLINT", 2}, Int: {"integer", "INT", 4}, Long: {"long", "BIGINT", 8},
	Float: {"float", "FLOAT", 4}, Double: {"double", "DOUBLE", 8},
	Date: {"date", "DATE", 4}, Timestamp: {"timestamp", "TIMESTAMP", 8}, LocalTimestamp: {"timestamp_ntz", "TIMESTAMP_NTZ", 8},
	Months: {"interval year to month", "INTERVAL YEAR TO MONTH", 4}, Micros: {"interval day to second", "INTERVAL DAY TO SECOND", 8},
	String: {"string", "STRING", 0}, Binary: {"binary", "BINARY", 0},
	Struct: {},
}

// A Type is a Spark data type. Its JSON is Spark's.
type Type struct {
	Kind             Kind
	Precision, Scale int
	Key, Elem        *Type
	Fields           []Field
	raw              json.RawMessage // as Spark wrote it
}

// A Field is a column, or a part of a struct.
type Field struct {
	Name     string                     `json:"name"`
	Type     *Type                      `json:"type"`
	Nullable bool                       `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`
}

// NewField returns a field that may be null.
func NewField(name string, t *Type) Field { return Field{Name: name, Type: t, Nullable: true} }

// Collated reports whether strings with different bytes may be equal in this field.
func (f Field) Collated() bool { return f.Metadata["__COLLATIONS"] != nil }

// Width is the size of a number, a bool or a time. It is 0 for other types.
func (t *Type) Width() int { return kinds[t.Kind].width }

// maxCompactPrecision is that of the largest decimal that fits a slot.
const maxCompactPrecision = 18

// inSlot reports whether values lie in their slots.
func (t *Type) inSlot() bool {
	return t.Width() > 0 || t.Kind == Void || t.Kind == Decimal && t.Precision <= maxCompactPrecision
}

// slotWidth is the size of this type's slots in an array.
func (t *Type) slotWidth() int {
	switch {
	case t.Kind == Void:
		return 1
	case t.Width() > 0:
		return t.Width()
	}
	return 8
}

// String spells the type as SQL does.
func (t *Type) String() string {
	switch t.Kind {
	case Other:
		return strings.ToUpper(strings.Trim(string(t.raw), `"`))
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case Array:
		return fmt.Sprintf("ARRAY<%s>", t.Elem)
	case Map:
		return fmt.Sprintf("MAP<%s, %s>", t.Key, t.Elem)
	case Struct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ": " + f.Type.String()
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	}
	return kinds[t.Kind].sql
}

// Unknown returns a type of the kind Other.
func Unknown(name string) *Type { return &Type{raw: fmt.Appendf(nil, "%q", name)} }

// compound is the JSON of the types that hold others.
type compound struct {
	Type              string  `json:"type"`
	Fields            []Field `json:"fields,omitzero"`
	ElementType       *Type   `json:"elementType,omitempty"`
	ContainsNull      bool    `json:"containsNull,omitempty"`
	KeyType           *Type   `json:"keyType,omitempty"`
	ValueType         *Type   `json:"valueType,omitempty"`
	ValueContainsNull bool    `json:"valueContainsNull,omitempty"`
	SQLType           *Type   `json:"sqlType,omitempty"` // of a user-defined type
}

// MarshalJSON implements json.Marshaler.
func (t *Type) MarshalJSON() ([]byte, error) {
	switch {
	case t.raw != nil:
		return t.raw, nil
	case t.Kind == Decimal:
		return json.Marshal(strings.ToLower(t.String()))
	case t.Kind == Array:
		return json.Marshal(compound{Type: "array", ElementType: t.Elem, ContainsNull: true})
	case t.Kind == Map:
		return json.Marshal(compound{Type: "map", KeyType: t.Key, ValueType: t.Elem, ValueContainsNull: true})
	case t.Kind == Struct:
		return json.Marshal(compound{Type: "struct", Fields: append([]Field{}, t.Fields...)})
	}
	return json.Marshal(kinds[t.Kind].json)
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Type) UnmarshalJSON(text []byte) error {
	var name string
	var c compound
	switch {
	case json.Unmarshal(text, &name) == nil:
		*t = named(name)
	case json.Unmarshal(text, &c) != nil:
		return fmt.Errorf("%s is not a Spark type", text)
	case c.Type == "struct":
		*t = Type{Kind: Struct, Fields: c.Fields}
	case c.ElementType != nil:
		*t = Type{Kind: Array, Elem: c.ElementType}
	case c.KeyType != nil && c.ValueType != nil:
		*t = Type{Kind: Map, Key: c.KeyType, Elem: c.ValueType}
	case c.SQLType != nil:
		*t = *c.SQLType
	}
	t.raw = append(json.RawMessage{}, text...)
	return nil
}

func named(name string) Type {
	for kind, k := range kinds {
		if k.json == name && name != "" {
			return Type{Kind: Kind(kind)}
		}
	}
	t := Type{Kind: Decimal}
	if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &t.Precision, &t.Scale); err == nil {
		return t
	}
	for prefix, kind := range map[string]Kind{
		"char(": String, "varchar(": String, "interval year": Months, "interval month": Months,
		"interval day": Micros, "interval hour": Micros, "interval minute": Micros, "interval second": Micros,
	} {
		if strings.HasPrefix(name, prefix) {
			return Type{Kind: kind}
		}
	}
	return Type{}
}

// A Schema is a list of columns, and Spark's rule for their names.
type Schema struct {
	Fields        []Field
	CaseSensitive bool
}

// Same reports whether Spark takes two names to be one.
func (s Schema) Same(a, b string) bool { return a == b || !s.CaseSensitive && strings.EqualFold(a, b) }

// Matches returns the columns that a name may mean.
func (s Schema) Matches(name string) []int {
	var found []int
	for i, f := range s.Fields {
		if s.Same(f.Name, name) {
			found = append(found, i)
		}
	}
	return found
}

// Find returns the one column that has the name.
func (s Schema) Find(name string) (int, error) {
	switch found := s.Matches(name); len(found) {
	case 0:
		return 0, fmt.Errorf("no column is named %s; there are %s", name, s.names())
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("the column name %s is ambiguous; it matches %s", name, s.Pick(found).names())
	}
}

// Pick returns the schema of some of the columns.
func (s Schema) Pick(columns []int) Schema {
	picked := Schema{CaseSensitive: s.CaseSensitive}
	for _, i := range columns {
		picked.Fields = append(picked.Fields, s.Fields[i])
	}
	return picked
}

func (s Schema) names() string {
	const most = 20
	var names []string
	for _, f := range s.Fields[:min(most, len(s.Fields))] {
		names = append(names, f.Name)
	}
	if len(s.Fields) > most {
		names = append(names, fmt.Sprintf("and %d more", len(s.Fields)-most))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// Duplicate finds a name that two columns have.
func (s Schema) Duplicate() (name string, found bool) {
	seen := make(map[string]bool, len(s.Fields))
	for _, f := range s.Fields {
		folded := f.Name
		if !s.CaseSensitive {
			folded = strings.ToLower(folded)
		}
		if seen[folded] {
			return f.Name, true
		}
		seen[folded] = true
	}
	return "", false
}
