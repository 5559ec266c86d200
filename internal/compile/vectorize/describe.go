package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A Pattern says how an access's index differs between neighbours along X.
type Pattern struct {
	Irregular bool
	Stride    int64 // unless Irregular; in values of the accessed type
}

// Patterns returns the pattern of each access in f, a function of k.
func Patterns(k *ir.Kernel, f *ir.Func) map[*ir.Node]Pattern {
	l, patterns := spreadOut(k, f, Gang{Lanes: minLanes, Rows: 1}), map[*ir.Node]Pattern{}
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			index := l.spread(n.Args[0])
			patterns[n] = Pattern{Irregular: index.varying, Stride: index.stride}
		}
	})
	return patterns
}

// WideGang returns the gang that Entry chooses for a kernel's fast function.
func WideGang(k *ir.Kernel, fast *ir.Func, target machine.Target) Gang {
	return chooseGang(k, fast, target).size
}
