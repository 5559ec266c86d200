package compile

import (
	"path"
	"strings"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/amd64"
	"github.com/volley-hpc/volley/internal/compile/arm64"
	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// A backEnd is an instruction set, with its GOARCH and its printer.
type backEnd struct {
	machine.Target
	arch  string
	print func(*machine.Func, goasm.Names) string
}

var targets = []backEnd{
	{amd64.AVX2, "amd64", amd64.Print},
	{amd64.AVX512, "amd64", amd64.Print},
	{arm64.NEON, "arm64", arm64.Print},
}

// extensions are for CPUs with more than the target that they are listed under. A kernel has code for one only if it gains.
var extensions = map[machine.Target]backEnd{amd64.AVX512: {amd64.AVX512VNNI, "amd64", amd64.Print}}

const worthExtending = 0.9 // of the estimated cost

// Code is a kernel compiled for every instruction set.
type Code struct {
	Lanes   int // of the reduction's tree, or 0 if the order does not matter
	Entries []Entry

	packagePath string
	functions   []function
}

// An Entry names a kernel's functions for one instruction set.
type Entry struct {
	Arch       string // as in GOARCH
	ISA        string // as in a device selector
	Symbol     string
	FoldSymbol string // empty without a reduction
	// CollectSymbol is empty without both work-groups and a reduction; see [abi.Window].
	CollectSymbol string
	BriefSymbol   string // empty unless the kernel is small; see [abi.Brief]
	Traits        abi.Traits
}

type function struct {
	target backEnd
	symbol string
	code   *machine.Func
}

// Generate compiles an optimised kernel of the given package. Its symbols start with prefix.
func Generate(k *ir.Kernel, prefix, packagePath string) (*Code, error) {
	planned, err := Plan(k)
	if err != nil {
		return nil, err
	}
	collector, err := planCollector(k)
	if err != nil {
		return nil, err
	}
	code := &Code{Lanes: vectorize.TreeLanes(k.Reduction), packagePath: packagePath}
	for _, target := range targets {
		choice := vectorize.Choose(planned.Kernel, planned.Plan, target.Target)
		code.add(k, choice, collector, target, prefix)
		if extension, ok := extensions[target.Target]; ok && (vectorize.WorksOnBits(planned.Fast) || len(planned.Tabulated.Tables) > 0) {
			if extended := vectorize.Choose(planned.Kernel, planned.Plan, extension); extended.Cost < worthExtending*choice.Cost {
				code.add(k, extended, collector, extension, prefix)
			}
		}
	}
	return code, nil
}

// add compiles a kernel's functions for one instruction set.
func (c *Code) add(k *ir.Kernel, choice vectorize.Choice, collector Planned, target backEnd, prefix string) {
	named := func(kind string, code *machine.Func) (symbol string) {
		if code != nil {
			symbol = prefix + kind + strings.ToUpper(target.Name())
			c.functions = append(c.functions, function{target, symbol, code})
		}
		return symbol
	}
	entry := Entry{Arch: target.arch, ISA: target.Name(), Symbol: named("", choice.Entry()), Traits: choice.Traits(), BriefSymbol: named("Brief", choice.Brief())}
	if collector.Kernel != nil {
		k, entry.CollectSymbol = collector.Kernel, named("Collect", vectorize.Choose(collector.Kernel, collector.Plan, target).Entry())
	}
	if k.Reduction != nil {
		entry.FoldSymbol = named("Fold", vectorize.Fold(k, target))
	}
	c.Entries = append(c.Entries, entry)
}

// Assembly returns the assembly of one package's kernels, by GOARCH. Their entries
// call the Go function named by pause, as package abi describes.
func Assembly(codes []*Code, pause string) map[string][]byte {
	files := map[string][]byte{}
	for _, target := range targets {
		files[target.arch] = []byte(goasm.Includes)
	}
	for _, code := range codes {
		for _, f := range code.functions {
			files[f.target.arch] = append(files[f.target.arch], code.print(f, pause)...)
		}
	}
	return files
}

func (c *Code) print(f function, pause string) string {
	return "\n" + f.target.print(f.code, goasm.Names{Symbol: f.symbol, Pause: pause, File: c.fileName})
}

// fileName is relative for the package's own files, which the assembler then
// records by their real paths.
func (c *Code) fileName(pos ir.Pos) string {
	if path.Dir(pos.File) == c.packagePath {
		return path.Base(pos.File)
	}
	return pos.File
}
