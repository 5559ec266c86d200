package randkernel

import (
	"iter"
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/randkernel/runner"
)

// An outcome is what the interpreter makes of a launch.
type outcome struct {
	runner.Response
	totalTypes []ir.Type
	faults     map[[3]int]runner.Fault // the first of every item that has one
}

// interpret runs code, which is k's IR at some stage, on every item.
func interpret(k *frontend.Kernel, code *ir.Kernel, l *launch) *outcome {
	o := &outcome{faults: map[[3]int]runner.Fault{}}
	for _, arg := range l.Args {
		o.Args = append(o.Args, slices.Clone(arg))
	}
	m := ir.Machine{Size: widen(l.Size), Origin: widen(l.Origin), Group: code.Group}
	for _, s := range code.Scalars {
		if s.Usual != nil {
			m.Scalars = append(m.Scalars, *s.Usual)
		} else {
			m.Scalars = append(m.Scalars, decode(s.Type, o.Args[s.Path[0]], 0))
		}
	}
	for _, b := range code.Buffers {
		bytes := make([]byte, b.Count*b.ElemSize)
		if b.Space == ir.Global && b.Path[0] < len(o.Args) {
			bytes = o.Args[b.Path[0]]
		} else if b.Space == ir.Global && k.Args[b.Path[0]].Variable != nil {
			bytes = levelBytes()
		} else if b.Space == ir.Global {
			bytes = []byte(k.Args[b.Path[0]].Text)
		}
		length := int64(len(bytes) / b.ElemSize)
		m.Buffers = append(m.Buffers, ir.Memory{Bytes: bytes, Len: length, Cap: length})
	}

	results := make([][]uint64, l.Size[0]*l.Size[1]*l.Size[2])
	runItem := func(m *ir.Machine, rank int) (ok bool) {
		item := l.item(rank)
		m.Item = widen(item)
		var fault *ir.Fault
		if results[rank], fault = m.Run(code.Func); fault != nil {
			site := code.Sites[fault.Site]
			o.faults[item] = runner.Fault{Item: item, Line: site.Pos.Line, Text: message(site, fault)}
		}
		return fault == nil
	}
	if code.Group[0] == 0 {
		for rank := range results {
			runItem(&m, rank)
		}
	} else {
		for _, ranks := range l.groups(code.Group) {
			runGroup(m, code.Buffers, ranks, runItem)
		}
	}
	if code.Reduction != nil && len(o.faults) == 0 {
		for _, total := range (tree{&m, code.Reduction}).reduce(results, l.Size[0], k.AlongX) {
			o.addTotal(k.Reduce, code.Reduction.Fields, total, l)
		}
	}
	return o
}

// groups returns the ranks of each work-group's items.
func (l *launch) groups(shape [3]int) map[[3]int][]int {
	groups := map[[3]int][]int{}
	for rank := range l.Size[0] * l.Size[1] * l.Size[2] {
		group := l.item(rank)
		for axis := range group {
			group[axis] = (group[axis] - l.Origin[axis]) / shape[axis]
		}
		groups[group] = append(groups[group], rank)
	}
	return groups
}

// runGroup takes a group's items from barrier to barrier, on copies of a machine
// that has run nothing. It stops at the end of a stretch in which any has faulted.
func runGroup(blank ir.Machine, buffers []ir.Buffer, ranks []int, runItem func(*ir.Machine, int) bool) {
	renew := func(m ir.Machine, space ir.Space) ir.Machine {
		m.Buffers = slices.Clone(m.Buffers)
		for i, b := range buffers {
			if b.Space == space {
				m.Buffers[i].Bytes = make([]byte, b.Count*b.ElemSize)
			}
		}
		return m
	}
	type abandoned struct{}
	group, sound := renew(blank, ir.Local), true
	var steps []func() (struct{}, bool)
	for _, rank := range ranks {
		step, stop := iter.Pull(func(wait func(struct{}) bool) {
			defer func() {
				if cause := recover(); cause != nil && cause != (abandoned{}) {
					panic(cause)
				}
			}()
			m := renew(group, ir.Private)
			m.OnBarrier = func() {
				if !wait(struct{}{}) {
					panic(abandoned{})
				}
			}
			if !runItem(&m, rank) {
				sound = false
			}
		})
		defer stop()
		steps = append(steps, step)
	}
	for waiting := true; waiting && sound; {
		waiting = false
		for _, step := range steps {
			_, waits := step()
			waiting = waiting || waits
		}
	}
}

func widen(v [3]int) [3]int64 { return [3]int64{int64(v[0]), int64(v[1]), int64(v[2])} }

func (l *launch) item(rank int) (item [3]int) {
	for axis, size := range l.Size {
		item[axis] = l.Origin[axis] + rank%size
		rank /= size
	}
	return item
}

func message(site ir.Site, fault *ir.Fault) string {
	return driver.Site{Format: site.Format, Operands: site.Operands, Unsigned: site.Unsigned}.Message(fault.Operands[0], fault.Operands[1])
}

// addTotal records a total in the form that the launcher returns.
func (o *outcome) addTotal(kind frontend.ReduceKind, fields []ir.Field, total []uint64, l *launch) {
	add := func(t ir.Type, v uint64) { o.totalTypes, o.Totals = append(o.totalTypes, t), append(o.Totals, v) }
	switch kind {
	case frontend.ReduceArgMin, frontend.ReduceArgMax:
		add(fields[0].Type, total[0])
		for _, at := range l.item(int(total[1])) {
			add(ir.I64, uint64(at))
		}
		return
	case frontend.ReduceFunc:
		fields = fields[:len(fields)-1]
	}
	for i, field := range fields {
		add(field.Type, total[i])
	}
}

// A tree combines totals in the order that package abi defines.
type tree struct {
	machine *ir.Machine
	*ir.Reduction
}

// reduce returns the total of the items, or of each row.
func (t tree) reduce(items [][]uint64, width int, eachRow bool) [][]uint64 {
	narrowest := 8
	for _, field := range t.Fields {
		narrowest = min(narrowest, field.Type.Size())
	}
	lanes := abi.Lanes(t.Size, narrowest)
	var rows [][]uint64
	for row := range slices.Chunk(items, width) {
		var blocks [][]uint64
		for block := range slices.Chunk(row, abi.BlockSize(width, lanes)) {
			blocks = append(blocks, t.block(block, lanes))
		}
		rows = append(rows, t.pairs(blocks))
	}
	if eachRow {
		return rows
	}
	return [][]uint64{t.pairs(rows)}
}

func (t tree) block(items [][]uint64, count int) []uint64 {
	var identity []uint64
	for _, field := range t.Fields {
		identity = append(identity, field.Identity)
	}
	lanes := slices.Repeat([][]uint64{identity}, count)
	for i, item := range items {
		lanes[i%count] = t.combine(lanes[i%count], item)
	}
	for half := count / 2; half > 0; half /= 2 {
		for j := range half {
			lanes[j] = t.combine(lanes[j], lanes[j+half])
		}
	}
	return lanes[0]
}

func (t tree) pairs(totals [][]uint64) []uint64 {
	for step := 1; step < len(totals); step *= 2 {
		for i := 0; i+step < len(totals); i += 2 * step {
			totals[i] = t.combine(totals[i], totals[i+step])
		}
	}
	return totals[0]
}

func (t tree) combine(a, b []uint64) []uint64 {
	total, fault := t.machine.Run(t.Combine, slices.Concat(a, b)...)
	if fault != nil {
		panic(fault)
	}
	return total
}
