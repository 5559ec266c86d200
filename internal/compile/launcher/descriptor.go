package launcher

import (
	"fmt"
	"go/token"
	"go/types"
	"math"
	"path"
	"strings"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/compile/access"
	"github.com/volley-hpc/volley/internal/compile/frontend"
)

// descriptor writes the kernel's argument block and its launch.Kernel. Each kernel
// has a variable of its own, so that Go orders the initialisers that launch it
// without finding a cycle through some other kernel.
func (w *kernelWriter) descriptor() {
	var fields []*types.Var
	w.line("\ntype %s struct {", w.block)
	for i, arg := range w.Source.Args {
		t := arg.Type
		if i >= len(w.Source.Params) {
			t = w.fieldType(arg)
		}
		w.line("%s %s", w.fields[i], w.typeName(t))
		fields = append(fields, types.NewField(token.NoPos, w.file.names.pkg, w.fields[i], t, false))
	}
	if w.hasWindow() {
		w.line("$window $launch.Window")
	}
	w.line("}\n\nvar %s = $launch.Kernel[%s, %s]{", w.variable, w.block, w.resultType())
	w.body()
	w.localMemory()
	w.hiddenArguments()
	w.entryTable()
	w.line("Compiled: $launch.Compiled{")
	w.line("Name: %q,\nPackage: %q,\nDir: $launch.Here(),", w.IR.Name, path.Dir(w.IR.Pos.File))
	w.signature()
	w.arguments(types.NewStruct(fields, nil))
	w.arrays()
	w.groupFacts()
	w.facts()
	w.text()
	w.line("},\n}")
}

// body writes what the go device runs.
func (w *kernelWriter) body() {
	source := w.Source
	signature, call := w.sprintf("func($it $volley.Item, $args *%s)", w.block), w.invocation(w.sprintf("$it"))
	if source.Reduce == frontend.ReduceNone {
		w.line("Body: $launch.Each(%s $launch.None {\n%s\nreturn $launch.None{}\n}),", signature, call)
		return
	}
	result := w.typeName(source.Result)
	constructor, combine := "Reduce", ""
	switch source.Reduce {
	case frontend.ReduceSum:
		constructor, combine = "Sum", w.sprintf(", $launch.AddFields[%s]()", result)
		if _, isNumber := source.Result.Underlying().(*types.Basic); isNumber {
			combine = w.sprintf(", $launch.Add[%s]", result)
		}
	case frontend.ReduceMin:
		combine = w.sprintf(", $launch.Min[%s]", result)
	case frontend.ReduceMax:
		combine = w.sprintf(", $launch.Max[%s]", result)
	case frontend.ReduceArgMin:
		constructor = "ArgMin"
	case frontend.ReduceArgMax:
		constructor = "ArgMax"
	default:
		constructor, combine = "ReduceFunc", ", "+w.objectName(source.Combine)
	}
	w.line("Body: $launch.%s(%s %s {\nreturn %s\n}%s),", constructor, signature, result, call, combine)
}

func (w *kernelWriter) entryTable() {
	w.line("Entries: []$launch.Entry[%s]{", w.block)
	for _, e := range w.Code.Entries {
		w.line("{\nISA: $launch.%s,\nRun: %s,", isaName(e.ISA), local(e.Symbol))
		if e.FoldSymbol != "" {
			w.line("Fold: %s,", local(e.FoldSymbol))
		}
		if e.CollectSymbol != "" {
			w.line("Collect: %s,", local(e.CollectSymbol))
		}
		t := e.Traits
		w.line("Traits: $launch.Traits{GangX: %d, GangY: %d, Cost: %d%s%s%s%s%s%s%s%s},\n},",
			t.GangX, t.GangY, min(t.Cost, math.MaxInt32), optional("Loops", t.Loops), optional("Columns", t.Columns), optional("Turns", t.Turns), optional("Rivals", t.Rivals),
			optional("RivalX", t.RivalX), optional("Narrow", t.Narrow), optional("Lone", t.Lone), optional("Itemwise", t.Itemwise))
	}
	w.line("},")
}

// optional writes a keyed field after a comma, unless it is zero.
func optional[T bool | int](key string, value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprintf(", %s: %v", key, value)
}

func (w *kernelWriter) arguments(block *types.Struct) {
	field := func(path []int, offset int) string {
		return fmt.Sprintf("{Path: %#v, Offset: %d, Shape: %q}", path, offset, fieldShape(block, path))
	}
	w.list("Scalars", "Field", len(w.IR.Scalars), func(i int) string {
		return field(w.IR.Scalars[i].Path, w.IR.Scalars[i].Offset)
	})
	w.list("Buffers", "Buffer", len(w.buffers), func(i int) string {
		b := w.buffers[i]
		return w.sprintf("{\nName: %q,\nField: $launch.Field%s,\nUse: %s,\n%s}", b.Name, field(b.Path, b.Offset), w.use(b.use), w.merger(b))
	})
}

// arrays writes the lengths of the arrays that the block holds as slices.
func (w *kernelWriter) arrays() {
	var arrays []string
	for _, arg := range w.Source.Args {
		if !arg.Slice {
			continue
		}
		var pointer string
		var t types.Type
		if arg.Variable != nil {
			pointer, t = w.objectName(arg.Variable), arg.Variable.Type()
		} else {
			pointer, t = w.block+"{}."+w.fields[arg.Param], w.Source.Params[arg.Param].Type()
		}
		if arg.Deref {
			t = t.Underlying().(*types.Pointer).Elem()
		} else {
			pointer = "&" + pointer
		}
		arrays = append(arrays, w.sprintf("{Compiled: %d, Actual: $launch.ArrayLength(%s)}", t.Underlying().(*types.Array).Len(), pointer))
	}
	w.list("Arrays", "Array", len(arrays), func(i int) string { return arrays[i] })
}

// list writes a keyed slice of one of package launch's types, unless it is empty.
func (w *kernelWriter) list(key, element string, count int, item func(i int) string) {
	if count == 0 {
		return
	}
	w.line("%s: []$launch.%s{", key, element)
	for i := range count {
		w.line("%s,", item(i))
	}
	w.line("},")
}

func (w *kernelWriter) use(use driver.Use) string {
	if use == 0 {
		return "0"
	}
	var flags []string
	for _, flag := range []struct {
		use  driver.Use
		name string
	}{
		{driver.Read, "Read"}, {driver.Written, "Written"}, {driver.Accumulated, "Accumulated"},
		{driver.ByX, "ByX"}, {driver.Resliced, "Resliced"}, {driver.Indirect, "Indirect"}, {driver.Narrowed, "Narrowed"},
	} {
		if use&flag.use != 0 {
			flags = append(flags, w.sprintf("$launch.%s", flag.name))
		}
	}
	return strings.Join(flags, " | ")
}

// merger writes the keyed field that lets threads work on copies of a buffer, if they may.
func (w *kernelWriter) merger(b buffer) string {
	if len(b.updates) == 1 && !b.mixed {
		for u := range b.updates {
			function, t := u.combiner()
			return w.sprintf("Merger: $launch.Merger($launch.%s[%s], %s(%#x)),\n", function, w.typeName(t), w.typeName(u.bitsType()), u.identity())
		}
	}
	return ""
}

// panicType writes the keyed field by which a site's value prints itself, if it does and its type can be named.
func (w *kernelWriter) panicType(site int) string {
	if t := w.Source.Printers[site]; t != nil && w.obstacle(t) == "" {
		return fmt.Sprintf(", Type: (*%s)(nil)", w.typeName(t))
	}
	return ""
}

func (w *kernelWriter) facts() {
	w.list("Sites", "Site", len(w.IR.Sites), func(i int) string {
		s := w.IR.Sites[i]
		return fmt.Sprintf("{File: %q, Line: %d, Format: %q%s%s%s}",
			s.Pos.File, s.Pos.Line, s.Format, optional("Operands", s.Operands), optional("Unsigned", s.Unsigned), w.panicType(i))
	})
	if w.goOnly {
		w.line("GoOnly: true,")
	} else {
		w.line("Footprint: &%s,", strings.ReplaceAll(access.Literal(w.Footprint), "footprint.", w.sprintf("$footprint.")))
	}
	if count := accumulations(w.IR.Func.Body); count > 0 {
		w.line("Accumulations: %d,", count)
	}
	if w.Source.Reduce != frontend.ReduceNone {
		w.line("Result: %q%s%s,", shape(w.Source.Result, true), optional("Lanes", w.Code.Lanes), optional("AlongX", w.Source.AlongX))
	}
	w.list("Declarations", "Declaration", len(w.Declarations), func(i int) string {
		d := w.Declarations[i]
		return fmt.Sprintf("{Name: %q, File: %q, Length: %d, Hash: %#016x}", d.Name, d.File, d.Length, d.Hash)
	})
}
