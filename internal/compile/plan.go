package compile

import (
	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/refine"
	"github.com/volley-hpc/volley/internal/compile/speculate"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// Planned is a kernel as the vectoriser takes it, for any instruction set.
type Planned struct {
	Kernel *ir.Kernel
	vectorize.Plan
}

// Plan runs the passes between Optimize and the vectoriser.
func Plan(k *ir.Kernel) (Planned, error) {
	if k.Group != [3]int{} {
		var err error
		if k, err = splitGroups(k); err != nil {
			return Planned{}, err
		}
	}
	plan := speculate.WithUsualScalars(k)
	if err := plan.Verify(k); err != nil {
		return Planned{}, internalError(k, "speculating on", err)
	}
	tabulated := refine.Tabulate(k, plan.Fast)
	k = tabulated.Kernel
	wide := refine.Of(k, tabulated.Func)
	if err := wide.Verify(k); err != nil {
		return Planned{}, internalError(k, "refining", err)
	}
	cases := refine.SmallStrides(k, plan.Fast)
	for _, c := range cases {
		if err := (refine.Wide{Scalar: c.Func, Alone: c.Func, Vector: c.Func}).Verify(k); err != nil {
			return Planned{}, internalError(k, "fixing the strides of", err)
		}
	}
	return Planned{k, vectorize.Plan{Plan: plan, Wide: wide, Tabulated: tabulated, Cases: cases}}, nil
}

// splitGroups returns the kernel that runs k's work-groups.
func splitGroups(k *ir.Kernel) (*ir.Kernel, error) {
	if k.Reduction != nil {
		k, _ = group.SplitReduction(k)
	}
	k, err := group.Split(k)
	if err != nil {
		return nil, err
	}
	k.Func = opt.Simplify(k.Func)
	if err := k.Verify(); err != nil {
		return nil, internalError(k, "splitting the work-groups of", err)
	}
	return k, nil
}

// planCollector plans the kernel that reduces what k's work-groups leave. Without
// both groups and a reduction there is none, and the result is zero.
func planCollector(k *ir.Kernel) (Planned, error) {
	if k.Group == [3]int{} || k.Reduction == nil {
		return Planned{}, nil
	}
	_, collector := group.SplitReduction(k)
	return Plan(collector)
}
