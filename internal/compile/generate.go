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
		suffix := strings.ToUpper(target.Name())
		body, traits := vectorize.Entry(planned.Kernel, planned.Plan, target)
		entry := Entry{Arch: target.arch, ISA: target.Name(), Symbol: prefix + suffix, Traits: traits}
		code.functions = append(code.functions, function{target, entry.Symbol, body})
		reducing := k
		if collector.Kernel != nil {
			reducing, entry.CollectSymbol = collector.Kernel, prefix+"Collect"+suffix
			body, _ := vectorize.Entry(reducing, collector.Plan, target)
			code.functions = append(code.functions, function{target, entry.CollectSymbol, body})
		}
		if k.Reduction != nil {
			entry.FoldSymbol = prefix + "Fold" + suffix
			code.functions = append(code.functions, function{target, entry.FoldSymbol, vectorize.Fold(reducing, target)})
		}
		code.Entries = append(code.Entries, entry)
	}
	return code, nil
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
