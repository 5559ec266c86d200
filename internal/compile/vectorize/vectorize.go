// Package vectorize turns a kernel into machine code that runs a box of items,
// for any instruction set.
//
// An entry holds up to three copies of the kernel. The wide body runs full gangs
// in each row's interior, where package speculate has removed checks and border
// tests. The tail body finishes the interior with a narrow, masked gang. The
// general body is the kernel as written, also narrow and masked, for all else.
package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// Entry compiles an optimised kernel's entry.
func Entry(k *ir.Kernel, plan speculate.Plan, target machine.Target) (*machine.Func, abi.Traits) {
	choice := chooseGang(k, plan.Fast, target)
	return EntryWith(k, plan, target, choice.size), choice.traits()
}

// EntryWith is Entry for a given wide gang, which must be one of Gangs.
func EntryWith(k *ir.Kernel, plan speculate.Plan, target machine.Target, size Gang) *machine.Func {
	all, narrow := bodies{wide: wideBody(k, plan.Fast, size, target)}, narrowGang(k, size, target)
	if all.wide.step() > 1 {
		all.tail = narrowBody(k, plan.Fast, narrow, target)
	}
	if plan.Interior != nil {
		all.interior = layOut(k, plan.Interior, oneItem, target)
	}
	shares := ir.Contains(k.Func.Body, func(n *ir.Node) bool { return n.Op == ir.Accumulate && k.Buffers[n.Imm].Space == ir.Global })
	if plan.Interior != nil || shares {
		all.general = generalBody(k, narrow, target)
		all.general.mayShare = shares
	}
	n := newEntry(k, target, size)
	if k.Reduction != nil {
		n.totals = n.newTotals(size.Lanes, narrow.Lanes)
	}
	if all.wide.height() > 1 {
		n.runBands(all)
	} else {
		n.runRows(all)
	}
	return n.finish()
}

// Fold compiles a reducing kernel's fold entry.
func Fold(k *ir.Kernel, target machine.Target) *machine.Func {
	n := newEntry(k, target, oneItem)
	n.newTotals(1, 1).foldTotals()
	return n.finish()
}
