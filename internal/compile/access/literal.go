package access

import (
	"fmt"
	"strings"

	"github.com/volley-hpc/volley/driver/footprint"
)

// exprsPerLine keeps a literal short, and its lines readable.
const exprsPerLine = 3

// Literal returns Go source for a footprint.Footprint value, not a pointer, that equals *f.
func Literal(f *footprint.Footprint) string {
	var text strings.Builder
	text.WriteString("footprint.Footprint{\nExprs: []footprint.Expr{")
	for i, x := range f.Exprs {
		separator := " "
		if i%exprsPerLine == 0 {
			separator = "\n"
		}
		fmt.Fprintf(&text, "%s%d: {Op: footprint.%v%s%s%s},", separator, i, x.Op, field("A", x.A), field("B", x.B), field("Imm", x.Imm))
	}
	text.WriteString("\n},\nAccesses: []footprint.Access{\n")
	for _, a := range f.Accesses {
		fmt.Fprintf(&text, "{Buffer: %d, Kind: footprint.%v%s%s, Stride: %d%s, Size: %d%s%s},\n",
			a.Buffer, a.Kind, field("Index", a.Index), field("Guard", a.Guard), a.Stride, field("Offset", a.Offset), a.Size,
			field("ToCap", a.ToCap), field("Certain", a.Certain))
	}
	fmt.Fprintf(&text, "},\nLines: %#v,\nElemSizes: %#v,\n}", f.Lines, f.ElemSizes)
	return text.String()
}

// field writes a keyed field after a comma, unless it is zero.
func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf(", %s: %v", name, value)
}
