// Package cgen writes a kernel as C that is both OpenCL C 1.2 and CUDA.
//
// The text holds only functions of one item: the kernel as written, a fast form for
// the interior of the range, and the function that combines totals. The macros and
// helpers that they use, and the entries that call them, are in package accel.
//
// Every integer is unsigned in C, so that arithmetic wraps, and is cast where an
// operation is signed. Names are numbers: nothing that a user wrote becomes C.
package cgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/speculate"
	"github.com/volley-hpc/volley/internal/formula"
)

// A unit is the text of one kernel, in the making.
type unit struct {
	kernel *ir.Kernel
	text   *driver.Text
	totals int // the buffer that stands for an item's total, or noBuffer
	layout
	// definitions come before the functions, by name.
	definitions map[string]string
}

// Generate returns the C of an optimised kernel, whose reduction has so many lanes.
func Generate(k *ir.Kernel, lanes int) (*driver.Text, error) {
	if k.Group == [3]int{} {
		return generate(k, speculate.On(k), lanes, noBuffer)
	}
	storing := storeTotals(k)
	byItem, plan := planItems(storing)
	text, err := generate(byItem, plan, lanes, len(k.Buffers))
	if err != nil {
		return nil, err
	}
	byGroup, plan, err := planGroups(storing)
	if err == nil {
		text.Serial, err = generate(byGroup, plan, lanes, len(k.Buffers))
	}
	return text, err
}

const noBuffer = -1

func generate(k *ir.Kernel, plan speculate.Plan, lanes, totals int) (*driver.Text, error) {
	general := k.Func
	u := &unit{kernel: k, totals: totals, definitions: map[string]string{}}
	u.text = &driver.Text{Scalars: len(k.Scalars), Group: k.Group, Lanes: lanes, Cost: max(estimate(general.Body)/u.items(), 1)}
	u.layOut(general, plan.Fast)

	source, err := u.function("ITEM(general)", general, newBounds(k).longLoops(general))
	if err != nil {
		return nil, err
	}
	source += u.fastFunction(plan, source)
	if r := k.Reduction; r != nil {
		combine, _ := u.function("COMBINE", r.Combine, newBounds(k).longLoops(r.Combine))
		source += combine
		u.text.FastFaults = u.text.FastFaults || hasCheck(r.Combine)
		u.describeTotals(general)
	}
	var head strings.Builder
	for _, name := range slices.Sorted(maps.Keys(u.definitions)) {
		head.WriteString(u.definitions[name] + "\n")
	}
	u.text.Source = head.String() + source
	return u.text, nil
}

// items is how many of them one call of a function runs.
func (u *unit) items() int {
	if g := u.kernel.Group; u.kernel.OfGroups {
		return g[0] * g[1] * g[2]
	}
	return 1
}

// fastFunction returns the function of the interior, or nothing if it is no
// different from the general one, whose text is given.
func (u *unit) fastFunction(plan speculate.Plan, general string) string {
	b := newBounds(u.kernel)
	work, bounded := b.work(plan.Fast.Body)
	var polled map[*ir.Node]int
	if !bounded {
		polled, work = b.longLoops(plan.Fast), b.constant(int64(estimate(plan.Fast.Body)))
	}
	if u.kernel.OfGroups {
		work = b.op(formula.Div, work, b.constant(int64(u.items())))
	}
	fast, err := u.function("ITEM(fast)", plan.Fast, polled)
	if err != nil { // a guess has hidden that the whole group reaches some barrier
		u.text.FastPolls, u.text.FastFaults = u.text.Polls, true
		u.text.Interior = b.finish(nil, b.constant(int64(u.text.Cost)))
		return ""
	}
	u.text.FastPolls, u.text.Interior = len(polled) > 0, b.finish(plan.Interior, work)
	u.text.FastFaults = hasCheck(plan.Fast)
	if strings.TrimPrefix(fast, "ITEM(fast)") == strings.TrimPrefix(general, "ITEM(general)") {
		return ""
	}
	u.text.Fast = true
	ir.Walk(plan.Fast.Body, func(n *ir.Node) {
		if n.Safe && u.kernel.Buffers[n.Imm].Space == ir.Global && !slices.Contains(u.text.Speculative, int(n.Imm)) {
			u.text.Speculative = append(u.text.Speculative, int(n.Imm))
		}
	})
	return fast
}

func hasCheck(f *ir.Func) bool {
	return ir.Contains(f.Body, func(n *ir.Node) bool { return n.Op == ir.Check })
}

// mostStagedBytes bounds the totals that are worth storing, one for each item.
const mostStagedBytes = 64

func (u *unit) describeTotals(general *ir.Func) {
	r, list := u.kernel.Reduction, "#define FIELDS(X)"
	ranges := opt.RangesOf(general)
	for i, field := range r.Fields {
		identity := &ir.Node{Op: ir.Const, Type: field.Type, Imm: field.Identity}
		list += fmt.Sprintf(" X(f%d,%s,%d,%s,%s)", i, u.typeName(field.Type), field.Offset, literal(identity), typeNames[u.laneType(i, ranges)])
	}
	u.definitions["FIELDS"] = list + "\nTOTAL"
	if r.Sum && !r.Ordered {
		u.definitions["INTEGER_SUM"] = "#define INTEGER_SUM"
	}
	u.text.TotalSize = r.Size
	u.text.CombineReads = ir.Contains(r.Combine.Body, func(n *ir.Node) bool { return n.Op.IsAccess() })

	// The tree gives a thread up to 64 items. That leaves too few threads where items are costly.
	loops := ir.ContainsUsually(general.Body, func(n *ir.Node) bool { return n.Op == ir.Loop })
	u.text.Staged = u.kernel.Group != [3]int{} || (loops || len(u.text.Copies) > 0) && r.Size <= mostStagedBytes
}

// laneType returns the narrowest type that holds a field's total over any one block.
// Counts are far quicker to add in narrow lanes.
func (u *unit) laneType(field int, ranges opt.Ranges) ir.Type {
	r, results := u.kernel.Reduction, u.kernel.Func.Returned()
	t := r.Fields[field].Type
	if !r.Sum || !t.IsInt() || len(results) == 0 {
		return t
	}
	bounds := ranges.Of(results[field])
	for narrow := ir.I16; narrow < t; narrow++ {
		if bounds.Within(opt.Interval{Hi: (1<<narrow.Bits() - 1) / driver.LongestBlock}) {
			return narrow
		}
	}
	return t
}

// typeName names a type in C, and notes what that needs of a device.
func (u *unit) typeName(t ir.Type) string {
	u.text.Float64 = u.text.Float64 || t == ir.F64
	return typeNames[t]
}

var typeNames = [...]string{
	ir.Bool: "bool", ir.I8: "u8", ir.I16: "u16", ir.I32: "u32", ir.I64: "u64", ir.F32: "f32", ir.F64: "f64",
}

// fileNumber stands for a file's name, which is the user's text.
func (u *unit) fileNumber(file string) int {
	if !slices.Contains(u.text.Files, file) {
		u.text.Files = append(u.text.Files, file)
	}
	return slices.Index(u.text.Files, file)
}
