package compile

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// Planned is a kernel as the vectoriser takes it, for any instruction set.
type Planned struct {
	Kernel *ir.Kernel
	speculate.Plan
}

// Plan runs the passes between Optimize and the vectoriser.
func Plan(k *ir.Kernel) (Planned, error) {
	plan := speculate.On(k)
	if err := plan.Verify(k); err != nil {
		return Planned{}, internalError(k, "speculating on", err)
	}
	return Planned{k, plan}, nil
}
