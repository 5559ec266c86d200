package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// maxNesting is how often a function value may be called within itself, as an
// iterator is by nested loops, before that counts as recursion.
const maxNesting = 8

// A function is something that can be inlined.
type function struct {
	name      string
	source    *source
	signature *types.Signature // whose variables the body refers to
	body      *ast.BlockStmt
	types     substitution
	scope     *frame     // that a literal captures
	loop      *rangeFunc // that the function is the body of

	// A function value that names a declaration has only these.
	object   *types.Func
	typeArgs []types.Type
	bound    *place // the receiver of a method value
}

// A callKey tells apart the calls of one frame.
type callKey struct {
	site token.Pos
	// nth numbers the calls that start at the same position.
	nth     int
	body    *ast.BlockStmt
	through *region
}

// callNamed calls a declared function or method by its name.
func (l *lowerer) callNamed(fn *types.Func, typeArgs []types.Type, args []value, result *shape) value {
	return l.callDeclared(fn, typeArgs, nil, args, result)
}

// callDeclared calls a declared function, through a function value if that is not nil.
func (l *lowerer) callDeclared(fn *types.Func, typeArgs []types.Type, through *region, args []value, result *shape) value {
	if v, ok := l.groupMethod(fn, args); ok {
		return v
	}
	if v, ok := l.atomicCall(fn, typeArgs, args, result); ok {
		return v
	}
	if v := l.intrinsic(fn, args); v != nil {
		return v
	}
	if standIn := l.standIn(fn); standIn != nil {
		fn = standIn
		if v := l.roundedSingle(fn, args); v != nil {
			return v
		}
		if fn.Signature().TypeParams().Len() > 0 {
			typeArgs = []types.Type{floatType(args[0])}
		}
	}
	if !l.uses.object(fn) {
		l.broken = true
		return l.zero(result)
	}
	d := l.program.decls[fn.Pos()]
	body := d.node.(*ast.FuncDecl).Body
	if body == nil {
		return l.refuseValue(result, "%s has no Go body; write it in Go", l.funcName(fn))
	}
	return l.inline(&function{
		name: l.funcName(fn), source: d.source, signature: fn.Signature(), body: body, types: newSubstitution(fn, typeArgs),
	}, through, args, result)
}

func (l *lowerer) funcName(fn *types.Func) string {
	if receiver := fn.Signature().Recv(); receiver != nil {
		return "(" + l.typeName(receiver.Type()) + ")." + fn.Name()
	}
	if fn.Pkg() != l.kernel.Func.Pkg() {
		return fn.Pkg().Name() + "." + fn.Name()
	}
	return fn.Name()
}

// inline lowers a function's body in place of a call.
func (l *lowerer) inline(fn *function, through *region, args []value, result *shape) value {
	if entry := l.frame.libraryEntry(); entry != nil && entry.failedIn == l.pass {
		return l.zero(result)
	}
	if l.isRecursive(fn, through == nil) {
		return l.refuseValue(result, "%s is recursive, and every call must be inlined; write a loop instead", fn.name)
	}
	caller, at, pos := l.frame, l.at, l.Pos
	l.frame = caller.enter(fn, through, at)
	var v value
	if fn.loop != nil {
		v = l.yield(fn.loop, args)
	} else {
		v = l.functionBody(args)
	}
	l.frame, l.at, l.Pos = caller, at, pos
	return v
}

// enter returns the frame of a call from f: the same one in every pass.
func (f *frame) enter(fn *function, through *region, site token.Pos) *frame {
	key := callKey{site: site, body: fn.body, through: through}
	f.calls[key]++
	key.nth = f.calls[key]
	callee := f.callees[key]
	if callee == nil {
		callee = newFrame(fn)
		callee.caller, callee.site, callee.direct = f, site, through == nil
		f.callees[key] = callee
	}
	callee.function = fn
	clear(callee.calls)
	clear(callee.exits)
	return callee
}

func newFrame(fn *function) *frame {
	return &frame{
		function:  fn,
		variables: map[*types.Var]*region{}, temporaries: map[ast.Node]*region{}, hoisted: map[ast.Expr]value{},
		callees: map[callKey]*frame{}, calls: map[callKey]int{}, exits: map[exit]func(){},
	}
}

// isRecursive reports whether calling fn now would never end. That is certain
// if only direct calls lead from fn to here.
func (l *lowerer) isRecursive(fn *function, direct bool) bool {
	active := 0
	for f := l.frame; f != nil; f = f.caller {
		if f.body == fn.body {
			if active++; direct || active == maxNesting {
				return true
			}
		}
		direct = direct && f.direct
	}
	return false
}

func (l *lowerer) functionBody(args []value) value {
	f := l.frame
	params := slices.Collect(f.signature.Params().Variables())
	if receiver := f.signature.Recv(); receiver != nil {
		params = slices.Insert(params, 0, receiver)
	}
	for i, param := range params {
		l.moveTo(param.Pos())
		l.declare(param, args[i])
	}
	f.results = nil
	for v := range f.signature.Results().Variables() {
		l.moveTo(v.Pos())
		s := l.shapeOfVar(v)
		initial := l.zero(s)
		if v.Name() == "" { // it is never read before it is written, so it is never nil
			initial = l.unset(s)
		}
		f.results = append(f.results, l.whole(l.declare(v, initial), s))
	}
	l.block(func(leave func()) {
		f.exits[exit{token: token.RETURN}] = leave
		l.statements(f.body.List)
	})
	var all value
	for _, p := range f.results {
		all = append(all, l.load(p)...)
	}
	return all
}
