package compile

import (
	"path"
	"strings"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/amd64"
	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

var targets = []amd64.Target{amd64.AVX2, amd64.AVX512}

// Code is a kernel compiled for every instruction set.
type Code struct {
	Lanes   int // of the reduction's tree, or 0 if the order does not matter
	Entries []Entry

	packagePath string
	functions   []function
}

// An Entry names a kernel's functions for one instruction set.
type Entry struct {
	ISA        string // as in a device selector
	Symbol     string
	FoldSymbol string // empty without a reduction
	Traits     abi.Traits
}

type function struct {
	symbol string
	code   *machine.Func
}

// Generate compiles an optimised kernel of the given package. Its symbols start with prefix.
func Generate(k *ir.Kernel, prefix, packagePath string) (*Code, error) {
	planned, err := Plan(k)
	if err != nil {
		return nil, err
	}
	k, plan := planned.Kernel, planned.Plan
	code := &Code{Lanes: vectorize.TreeLanes(k.Reduction), packagePath: packagePath}
	for _, target := range targets {
		suffix := strings.ToUpper(target.Name())
		body, traits := vectorize.Entry(k, plan, target)
		entry := Entry{ISA: target.Name(), Symbol: prefix + suffix, Traits: traits}
		code.functions = append(code.functions, function{entry.Symbol, body})
		if k.Reduction != nil {
			entry.FoldSymbol = prefix + "Fold" + suffix
			code.functions = append(code.functions, function{entry.FoldSymbol, vectorize.Fold(k, target)})
		}
		code.Entries = append(code.Entries, entry)
	}
	return code, nil
}

// Assembly returns the amd64 assembly of one package's kernels. Their entries
// call the Go function named by pause, as package abi describes.
func Assembly(codes []*Code, pause string) []byte {
	text := []byte(goasm.Includes)
	for _, code := range codes {
		for _, f := range code.functions {
			text = append(text, "\n"+amd64.Print(f.code, amd64.Names{Symbol: f.symbol, Pause: pause, File: code.fileName})...)
		}
	}
	return text
}

// fileName is relative for the package's own files, which the assembler then
// records by their real paths.
func (c *Code) fileName(pos ir.Pos) string {
	if path.Dir(pos.File) == c.packagePath {
		return path.Base(pos.File)
	}
	return pos.File
}
