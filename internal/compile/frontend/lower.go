package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// The limits of one kernel.
const (
	maxCells  = 1024    // numbers in one variable or value
	maxNodes  = 500_000 // operations, once every call is inlined
	maxLoops  = 64      // within each other
	maxPasses = 32      // to learn what each variable may refer to
)

// A lowerer turns one kernel into IR. Frames, regions and slots last from one
// pass to the next; nodes other than leaves do not.
type lowerer struct {
	ir.Builder
	program *program
	kernel  *Kernel
	uses    *uses
	shapes  map[types.Type]*shape
	bytes   map[*ir.Node]*ir.Node // from which bools were read

	nilRegion *region
	variables map[*types.Var]*region    // of packages
	functions map[*types.Func][]*region // by their type arguments
	texts     map[string]*region
	zeros     *region // reads as any boxed array of zeros
	blockSize int     // of the argument block so far
	regions   int     // how many there are
	slots     int     // likewise

	boxing   boxing
	inResult bool                        // the arrays whose shapes are being made are fields of a total
	middling []arrayClass                // that are boxed
	boxesIn  map[int]map[arrayClass]bool // what each buffer is accessed as
	scratch  []ir.Buffer

	pass      int
	unsettled bool // a slot gained a target after this pass read it
	firstNode int  // the ID at which this pass began
	refusals  []refusal
	broken    bool // a callee has type errors

	frame *frame
	at    token.Pos // of what is being lowered
	depth int       // of loops

	rareCond *ir.Node // the latest that was said to hold rarely
}

// A frame is one inlined call of a function, or the start of the kernel.
type frame struct {
	*function
	caller *frame
	site   token.Pos // of the call
	direct bool      // the call named the function

	variables   map[*types.Var]*region
	temporaries map[ast.Node]*region // of literals, closures and the like
	callees     map[callKey]*frame
	calls       map[callKey]int // how many this pass has made

	results    []place
	exits      map[exit]func()
	hoisted    map[ast.Expr]value
	leaveYield func() // ends the body of a loop over a function
	failedIn   int    // the latest pass that refused something within a library call
}

// abandoned is the panic that ends the lowering of a kernel, once the reason is recorded.
type abandoned struct{}

// lower fills in k's IR, arguments and uses, or records why it cannot.
func (p *program) lower(k *Kernel) (ok bool) {
	l, ok := p.attempt(k, boxing{trial: true, scalar: map[arrayClass]bool{}})
	if ok && len(l.middling) > 0 {
		if l, ok = p.attempt(k, boxing{scalar: l.foldingClasses()}); !ok { // they may be too many for one variable
			l, ok = p.attempt(k, boxing{scalar: map[arrayClass]bool{}})
		}
	}
	k.Uses, k.Surveys = l.uses.positions(), l.uses.surveys
	for _, r := range l.refusals {
		p.refusals.Add(p.position(r.pos), r.message)
	}
	return ok
}

// attempt lowers k from the start.
func (p *program) attempt(k *Kernel, b boxing) (l *lowerer, ok bool) {
	l = &lowerer{
		bytes:   map[*ir.Node]*ir.Node{},
		program: p, kernel: k, uses: p.newUses(),
		shapes: map[types.Type]*shape{}, variables: map[*types.Var]*region{}, texts: map[string]*region{},
		functions: map[*types.Func][]*region{}, nilRegion: &region{kind: nilRegion}, boxing: b, boxesIn: map[int]map[arrayClass]bool{},
	}
	l.zeros = l.newRegion(bufferRegion, "zeros")
	l.zeros.buffer, l.zeros.frozen = -1, "a kernel cannot write a zero value"
	l.frame = newFrame(&function{source: p.decls[k.Func.Pos()].source})
	l.moveTo(k.Func.Pos())
	k.IR, k.Args = &ir.Kernel{Name: k.Func.Name(), Pos: l.Pos, Group: k.Group}, nil
	defer func() {
		// After an error, made-up values and missing types may lead anywhere.
		if failure := recover(); failure != nil && len(l.refusals)+len(p.refusals) == 0 {
			l.refuse("internal error in Volley: %v; please report it with this kernel", failure)
		}
	}()
	if k.Reduce != ReduceNone {
		l.checkResult()
	}
	l.settle(l.bindParams())
	if len(l.refusals) > 0 || l.broken {
		return l, false
	}
	k.IR.Func.Body = l.rename(k.IR.Func.Body)
	if r := k.IR.Reduction; r == nil {
		l.placeScratch(k.IR.Func.Body)
	} else {
		r.Combine.Body = l.rename(r.Combine.Body)
		l.placeScratch(k.IR.Func.Body, r.Combine.Body)
		l.checkCombine()
		const wordSize = 8
		r.Window = (l.blockSize + wordSize - 1) / wordSize * wordSize
	}
	return l, len(l.refusals) == 0
}

// settle lowers the kernel until every read has seen all the targets of its slot.
func (l *lowerer) settle(args []value) {
	k, lasting := l.kernel, len(l.refusals)
	for l.unsettled = true; l.unsettled; {
		l.pass++
		l.unsettled, l.refusals, k.IR.Sites, k.Printers = false, l.refusals[:lasting], nil, map[int]types.Type{}
		if l.pass > maxPasses {
			l.abandon("slices or pointers pass along a chain of more than %d variables in a loop, which is the limit; index one slice instead", maxPasses)
		}
		clear(l.frame.calls)
		l.firstNode = l.New(ir.Invalid, ir.Void).ID
		k.IR.Func = &ir.Func{Body: l.Body(func() {
			result := l.callNamed(k.Func, k.TypeArgs, args, l.shapeOf(resultType(k)))
			l.Exit(ir.Return, nil, l.total(result)...)
		})}
		if k.Reduce != ReduceNone {
			k.IR.Reduction = l.reduction()
		}
	}
}

func resultType(k *Kernel) types.Type {
	if k.Result == nil {
		return types.NewTuple()
	}
	return k.Result
}

// checkSize gives up on a kernel that has outgrown the limit by the time it
// makes the node with the given ID.
func (l *lowerer) checkSize(id int) {
	if id-l.firstNode > maxNodes {
		l.tooLarge()
	}
}

func (l *lowerer) tooLarge() {
	for l.frame.caller != nil {
		l.frame = l.frame.caller
	}
	l.at = l.kernel.Func.Pos()
	l.abandon("%s is too large with its calls inlined: the limit is %d operations; use loops for repeated calls, and slices for large arrays",
		l.kernel.Func.Name(), maxNodes)
}

// moveTo gives a position to the nodes and refusals that follow. Nodes of a
// package without lines of its own keep the position of the call.
func (l *lowerer) moveTo(pos token.Pos) {
	l.at = pos
	if src := l.frame.source; src.hasOwnLines() {
		at := l.program.position(pos)
		l.Pos = ir.Pos{File: src.listed.PkgPath + "/" + filepath.Base(at.Filename), Line: at.Line, Col: at.Column}
	}
}

// typeOf returns the type of an expression, with type arguments substituted.
func (l *lowerer) typeOf(e ast.Expr) types.Type {
	return l.frame.types.apply(l.program.info.TypeOf(e))
}

func (l *lowerer) shapeAt(e ast.Expr) *shape { return l.shapeOf(l.typeOf(e)) }

func (l *lowerer) shapeOfVar(v *types.Var) *shape { return l.shapeOf(l.frame.types.apply(v.Type())) }
