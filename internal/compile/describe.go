package compile

import (
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// InstructionSets lists those that kernels are compiled for, named as in device selectors.
func InstructionSets() (names []string) {
	for _, target := range targets {
		names = append(names, target.Name())
	}
	return names
}

// Choose returns the wide body for one of InstructionSets.
func (p Planned) Choose(isa string) vectorize.Choice {
	return vectorize.Choose(p.Kernel, p.Plan, targets[slices.Index(InstructionSets(), isa)])
}

// Listing returns the assembly for one of InstructionSets, and for its extension.
func (c *Code) Listing(isa, pause string) string {
	text := goasm.Includes
	for _, f := range c.functions {
		if strings.HasPrefix(f.target.Name(), isa) {
			text += c.print(f, pause)
		}
	}
	return text
}
