package randkernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A goType is a number, bool, or an array or struct of numbers.
type goType struct {
	name     string
	machine  ir.Type // Void for an array or struct
	unsigned bool
	members  []member
}

// A member is an element or a field.
type member struct {
	selector string // "[0]" or ".a"
	typ      *goType
}

var (
	boolType     = &goType{name: "bool", machine: ir.Bool}
	intType      = &goType{name: "int", machine: ir.I64}
	integerTypes = []*goType{
		{name: "int8", machine: ir.I8}, {name: "uint8", machine: ir.I8, unsigned: true},
		{name: "int16", machine: ir.I16}, {name: "uint16", machine: ir.I16, unsigned: true},
		{name: "int32", machine: ir.I32}, {name: "uint32", machine: ir.I32, unsigned: true},
		{name: "int64", machine: ir.I64}, {name: "uint64", machine: ir.I64, unsigned: true},
		intType, {name: "uint", machine: ir.I64, unsigned: true},
	}
	floatTypes = []*goType{{name: "float32", machine: ir.F32}, {name: "float64", machine: ir.F64}}
)

func arrayOf(t *goType, length int) *goType {
	array := &goType{name: fmt.Sprintf("[%d]%s", length, t.name)}
	for i := range length {
		array.members = append(array.members, member{fmt.Sprintf("[%d]", i), t})
	}
	return array
}

func structOf(a, b *goType) *goType {
	return &goType{name: fmt.Sprintf("struct{ a %s; b %s }", a.name, b.name), members: []member{{".a", a}, {".b", b}}}
}

// title is the type's name as it appears within a parameter's name.
func (t *goType) title() string { return strings.ToUpper(t.name[:1]) + t.name[1:] }

// literal writes a finite value as a typed constant.
func (t *goType) literal(bits uint64) string {
	switch {
	case t == boolType:
		return strconv.FormatBool(bits != 0)
	case t.machine.IsFloat():
		return fmt.Sprintf("%s(%s)", t.name, strconv.FormatFloat(ir.FloatValue(t.machine, bits), 'g', -1, t.machine.Bits()))
	case t.unsigned:
		return fmt.Sprintf("%s(%d)", t.name, ir.Unsigned(t.machine, bits))
	}
	return fmt.Sprintf("%s(%d)", t.name, int64(bits))
}

// A spread is a distribution of values.
type spread int

const (
	small spread = iota // many ties; floats are whole numbers
	ordinary
	edges
	mixed
	spreads
)

var floatEdges = []float64{
	0, 0.5, 1, 1.5, 2.5, 127.5, 128, 255.5, 256, 32768, 65536, 1<<24 + 1, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<52 + 1, 1 << 63, 1 << 64,
	math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, 0x1p-126, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
}

// draw returns the canonical bits of a random value.
func (s spread) draw(r *rand.Rand, t ir.Type) uint64 {
	sign := 1 - 2*r.Int64N(2)
	switch {
	case t == ir.Bool:
		return r.Uint64N(2)
	case s == mixed:
		return spread(r.IntN(int(mixed))).draw(r, t)
	case t.IsFloat() && s == small:
		return ir.FloatBits(t, float64(r.IntN(13)-3))
	case t.IsFloat() && s == ordinary:
		return ir.FloatBits(t, math.Ldexp(r.NormFloat64(), r.IntN(10)))
	case t.IsFloat():
		return ir.FloatBits(t, math.Copysign(pick(r, floatEdges...), float64(sign)))
	case s == small:
		return uint64(r.Int64N(13) - 3)
	case s == ordinary:
		return ir.Canonical(t, r.Uint64())
	}
	power := pick(r, 0, 7, 8, 15, 16, 31, 32, t.Bits()-1, t.Bits()-1, r.IntN(7), r.IntN(t.Bits()))
	return ir.Canonical(t, uint64(sign<<power+r.Int64N(3)-1))
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
