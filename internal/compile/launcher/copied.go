package launcher

import (
	"strings"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// guardCopies hands a launch to the Go function if a slice that it writes holds
// part of a variable that the block has only a copy of.
func (w *kernelWriter) guardCopies() {
	if conditions := w.meetCopies("", func(buffer) bool { return true }); conditions != "" {
		w.line("if %s {\n$kernel = $kernel.AsGo()\n}", conditions)
	}
}

// meetCopies returns the condition that one of the chosen buffers does so, or "" if
// none can. Parameters are found after a prefix; with one, the block is a pointer.
func (w *kernelWriter) meetCopies(prefix string, chosen func(buffer) bool) string {
	read := w.readBytes()
	var conditions []string
	for i, arg := range w.Source.Args {
		part, isRead := read[i]
		if !isRead || arg.Slice || arg.IsNil || !arg.Deref && arg.Variable == nil {
			continue
		}
		var original string
		switch {
		case arg.Variable == nil:
			original = prefix + w.fields[arg.Param]
		case arg.Deref:
			original = w.objectName(arg.Variable)
		default:
			original = "&" + w.objectName(arg.Variable)
		}
		for _, b := range w.buffers {
			if b.use&driver.Written != 0 && chosen(b) {
				conditions = append(conditions, w.sprintf("%s.Meets($unsafe.Pointer(%s), %d, %d)",
					w.spanIn(prefix == "", b), original, part.start-arg.Offset, part.end-part.start))
			}
		}
	}
	return strings.Join(conditions, " ||\n")
}

// An extent is some bytes of the argument block.
type extent struct{ start, end int }

// readBytes returns, for each field of the block, an extent around the numbers
// in it that the kernel reads.
func (w *kernelWriter) readBytes() map[int]extent {
	read := map[int]extent{}
	include := func(s ir.Scalar) {
		e, ok := read[s.Path[0]]
		if !ok {
			e.start = s.Offset
		}
		read[s.Path[0]] = extent{min(e.start, s.Offset), max(e.end, s.Offset+s.Type.Size())}
	}
	for n := range ir.Uses(w.IR.Func.Body) {
		if n.Op == ir.Arg {
			include(w.IR.Scalars[n.Imm])
		}
	}
	for _, b := range w.buffers {
		// Large arrays are read through a view of the whole field.
		if view := w.Source.Args[b.Path[0]]; view.Bytes && b.use&driver.Read != 0 {
			read[view.Param] = extent{w.Source.Args[view.Param].Offset, w.Source.Args[view.Param].End}
		}
	}
	return read
}
