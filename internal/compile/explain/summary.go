package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/gen"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/split"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// A Summary is a kernel in the terms of its source.
type Summary struct {
	Buffers []Buffer `json:"buffers"`
	Checks  []Check  `json:"checks"`
	Gangs   []Gang   `json:"gangs"`
	Splits  []Split  `json:"splits"`
}

// A Place is a line of source.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) where() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// A Buffer is a slice, or an array in local or private memory.
type Buffer struct {
	Name     string   `json:"name"`
	Space    string   `json:"space"`
	Accesses []Access `json:"accesses"`
}

// An Access is a use of a buffer's element.
type Access struct {
	Place
	Use     string `json:"use"`
	Pattern string `json:"pattern"`
	Element string `json:"element"`
	// BordersOnly is set if no item of the interior makes it.
	BordersOnly bool `json:"bordersOnly"`
}

// A Check is something that may fault.
type Check struct {
	Place
	Message     string `json:"message"`
	Requirement string `json:"requirement"`
	// Covered is set if the interior test stands in for it.
	Covered bool `json:"covered"`
}

// A Gang is the items that an instruction set runs at once.
type Gang struct {
	ISA   string `json:"isa"`
	Lanes int    `json:"lanes"`
	Rows  int    `json:"rows"`
	// Along is how many of one item's alike values, such as the elements of a local array, share vectors.
	Along int `json:"along,omitempty"`
	// Rivals is how many other bodies launches time against this one.
	Rivals int `json:"rivals,omitempty"`
}

// A Split says how a slice travels in a cluster.
type Split struct {
	Word string `json:"word"` // as in a split directive
	Why  string `json:"why"`
}

// A summariser describes one kernel.
type summariser struct {
	compile.Planned
	*speller
	source gen.Source
}

func summarise(source gen.Source, p compile.Planned) *Summary {
	s := &summariser{Planned: p, speller: newSpeller(p.Kernel, p.Kernel.Func, p.Fast), source: source}
	return &Summary{s.buffers(), s.checks(), s.gangs(), s.splits()}
}

func place(source gen.Source, pos ir.Pos) Place { return Place{source.Path(pos.File), pos.Line} }

// buffers lists the accesses of the fast body, and those that only other items make.
func (s *summariser) buffers() []Buffer {
	type site struct {
		buffer uint64
		use    string
		pos    ir.Pos
	}
	buffers := make([]Buffer, len(s.Kernel.Buffers))
	for i, b := range s.Kernel.Buffers {
		buffers[i] = Buffer{b.Name, spaces[b.Space], []Access{}}
	}
	inFast := map[site]bool{}
	for _, f := range []*ir.Func{s.Fast, s.Kernel.Func} {
		patterns := vectorize.Patterns(s.Kernel, f)
		ir.Walk(f.Body, func(n *ir.Node) {
			at := site{n.Imm, usage[n.Op], n.Pos}
			if !n.Op.IsAccess() || f != s.Fast && inFast[at] {
				return
			}
			inFast[at] = f == s.Fast
			addOnce(&buffers[n.Imm].Accesses, Access{place(s.source, n.Pos), at.use, pattern(n, patterns[n]), s.element(n), f != s.Fast})
		})
	}
	// A table of a library's may be left with no access, and the user never named it.
	shown := []Buffer{}
	for i, b := range s.Kernel.Buffers {
		if len(buffers[i].Accesses) > 0 || b.Space == ir.Global && b.Path[0] < len(s.source.Kernel.Params) {
			shown = append(shown, buffers[i])
		}
	}
	return shown
}

func addOnce[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

var (
	spaces = [...]string{ir.Global: "global", ir.Local: "local", ir.Private: "private"}
	usage  = map[ir.Op]string{ir.Load: "read", ir.Store: "written", ir.Accumulate: "accumulated", ir.Atomic: "used atomically"}
)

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

func (s *summariser) checks() []Check {
	checks, inFast := []Check{}, map[uint64]bool{}
	for _, f := range []*ir.Func{s.Fast, s.Kernel.Func} {
		ir.Walk(f.Body, func(n *ir.Node) {
			if n.Op != ir.Check || f != s.Fast && inFast[n.Imm] {
				return
			}
			inFast[n.Imm] = f == s.Fast
			site := s.Kernel.Sites[n.Imm]
			message, _, _ := strings.Cut(strings.TrimPrefix(site.Format, "runtime error: "), " [") // the operands of a bad index
			addOnce(&checks, Check{place(s.source, site.Pos), message, s.requirement(n.Args[0]), f != s.Fast})
		})
	}
	return checks
}

func (s *summariser) gangs() (gangs []Gang) {
	for _, isa := range compile.InstructionSets() {
		choice := s.Choose(isa)
		gangs = append(gangs, Gang{isa, choice.Gang().Lanes, choice.Gang().Rows, choice.Along(), choice.Traits().Rivals})
	}
	return gangs
}

func (s *summariser) splits() []Split {
	splits := []Split{}
	travels, _ := split.Describe(s.source.Kernel) // the kernel has been optimised once already
	for _, travel := range travels {
		splits = append(splits, Split{travel.String(), travel.Why})
	}
	return splits
}
