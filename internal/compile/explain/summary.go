package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/gen"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/split"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// A summariser describes one kernel.
type summariser struct {
	compile.Planned
	*speller
	source gen.Source
	text   strings.Builder
}

func summary(source gen.Source, p compile.Planned) string {
	s := &summariser{Planned: p, speller: newSpeller(p.Kernel, p.Kernel.Func, p.Fast), source: source}
	s.buffers()
	s.checks()
	s.gangs()
	s.travels()
	return s.text.String()
}

func place(source gen.Source, pos ir.Pos) string {
	return fmt.Sprintf("%s:%d", source.Path(pos.File), pos.Line)
}

// maxExamples bounds the expressions for one label, as an unrolled loop makes many.
const maxExamples = 3

// A table groups expressions under labels, whose cells are separated by tabs.
type table struct {
	labels   []string
	examples map[string][]string
}

func (t *table) add(example string, cells ...string) {
	label := strings.Join(cells, "\t")
	if t.examples == nil {
		t.examples = map[string][]string{}
	}
	if t.examples[label] == nil {
		t.labels = append(t.labels, label)
	}
	if !slices.Contains(t.examples[label], example) {
		t.examples[label] = append(t.examples[label], example)
	}
}

func (s *summariser) section(title string, t table) {
	fmt.Fprintf(&s.text, "\n  %s\n", title)
	columns := tabwriter.NewWriter(&s.text, 0, 0, 2, ' ', 0)
	for _, label := range t.labels {
		examples := t.examples[label]
		if extra := len(examples) - maxExamples; extra > 1 {
			examples = append(examples[:maxExamples], fmt.Sprintf("and %d more", extra))
		}
		for _, example := range examples {
			_, _ = fmt.Fprintf(columns, "    %s\t%s\n", label, example) // a Builder never fails
			label = strings.Repeat("\t", strings.Count(label, "\t"))
		}
	}
	_ = columns.Flush()
}

// buffers lists the accesses of the fast body, and those that only other items make.
func (s *summariser) buffers() {
	type site struct {
		buffer uint64
		use    string
		pos    ir.Pos
	}
	tables, uses := make([]table, len(s.Kernel.Buffers)), make([][]string, len(s.Kernel.Buffers))
	inFast := map[site]bool{}
	for _, f := range []*ir.Func{s.Fast, s.Kernel.Func} {
		patterns := vectorize.Patterns(s.Kernel, f)
		ir.Walk(f.Body, func(n *ir.Node) {
			if !n.Op.IsAccess() {
				return
			}
			at, how := site{n.Imm, usage[n.Op], n.Pos}, pattern(n, patterns[n])
			switch {
			case f == s.Fast:
				inFast[at] = true
			case inFast[at]:
				return
			default:
				how += ", at borders only"
			}
			tables[n.Imm].add(s.element(n), place(s.source, n.Pos), at.use, how)
			if !slices.Contains(uses[n.Imm], at.use) {
				uses[n.Imm] = append(uses[n.Imm], at.use)
			}
		})
	}
	for i, buffer := range s.Kernel.Buffers {
		name := buffer.Name + [...]string{ir.Local: " (local)", ir.Private: " (private)"}[buffer.Space]
		s.section(name+": "+cmp.Or(strings.Join(uses[i], " and "), "no element is touched"), tables[i])
	}
}

var usage = map[ir.Op]string{ir.Load: "read", ir.Store: "written", ir.Accumulate: "accumulated", ir.Atomic: "used atomically"}

func pattern(n *ir.Node, p vectorize.Pattern) string {
	switch {
	case p.Irregular && n.Op == ir.Load:
		return "gather"
	case p.Irregular:
		return "scatter"
	case p.Stride == 0:
		return "uniform"
	case p.Stride == 1:
		return "contiguous"
	}
	return fmt.Sprintf("strided by %d bytes", p.Stride*int64(n.Accessed().Size()))
}

func (s *summariser) checks() {
	var remaining, covered table
	inFast := map[uint64]bool{}
	add := func(t *table, n *ir.Node) {
		site := s.Kernel.Sites[n.Imm]
		message, _, _ := strings.Cut(strings.TrimPrefix(site.Format, "runtime error: "), " [") // the operands of a bad index
		t.add(s.requirement(n.Args[0]), place(s.source, site.Pos), strconv.Quote(message))
	}
	ir.Walk(s.Fast.Body, func(n *ir.Node) {
		if n.Op == ir.Check {
			inFast[n.Imm] = true
			add(&remaining, n)
		}
	})
	ir.Walk(s.Kernel.Func.Body, func(n *ir.Node) {
		if n.Op == ir.Check && !inFast[n.Imm] {
			add(&covered, n)
		}
	})
	s.section("checks in the fast body:"+noneIfEmpty(remaining), remaining)
	s.section("checks that the interior test covers:"+noneIfEmpty(covered), covered)
}

func noneIfEmpty(t table) string {
	if len(t.labels) == 0 {
		return " none"
	}
	return ""
}

func (s *summariser) travels() {
	var t table
	travels, _ := split.Describe(s.source.Kernel) // the kernel has been optimised once already
	for _, travel := range travels {
		t.add(travel.Why, travel.String())
	}
	s.section("slices that travel in a cluster:"+noneIfEmpty(t), t)
}

func (s *summariser) gangs() {
	var t table
	for _, isa := range compile.InstructionSets() {
		switch gang := s.Gang(isa); {
		case gang.Rows > 1:
			t.add(fmt.Sprintf("%d by %d items", gang.Lanes, gang.Rows), isa)
		case gang.Lanes > 1:
			t.add(fmt.Sprintf("%d items", gang.Lanes), isa)
		default:
			t.add("1 item, as scalar code looks faster", isa)
		}
	}
	s.section("gangs:", t)
}
