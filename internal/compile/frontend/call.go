package frontend

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
)

// isCall reports whether e calls a function or has effects, unlike a conversion
// and most built-in functions.
func (l *lowerer) isCall(e *ast.CallExpr) bool {
	mode := l.program.info.Types[e.Fun]
	return !mode.IsType() && (!mode.IsBuiltin() || l.builtinName(e) == "copy")
}

// call lowers a call or a conversion whose operands have been hoisted.
func (l *lowerer) call(e *ast.CallExpr) value {
	result := l.shapeAt(e)
	switch mode := l.program.info.Types[e.Fun]; {
	case mode.IsType():
		return l.conversion(e, result)
	case mode.IsBuiltin():
		return l.builtin(e, result)
	}
	fn, typeArgs := l.namedFunc(e.Fun)
	var args []value
	if selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		if selection := l.program.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
			var receiver value
			if fn, typeArgs, receiver, _ = l.method(selector); fn == nil {
				return l.zero(result)
			}
			args = append(args, receiver)
		}
	}
	if fn == nil {
		callee := l.expr(e.Fun)
		args = l.arguments(e)
		l.moveTo(e.Pos())
		return l.callValue(callee, args, result)
	}
	if l.moveTo(e.Pos()); !l.isCallable(fn) {
		return l.zero(result)
	}
	args = append(args, l.arguments(e)...)
	l.moveTo(e.Pos())
	return l.callNamed(fn, typeArgs, args, result)
}

func (l *lowerer) conversion(e *ast.CallExpr, to *shape) value {
	operand := e.Args[0]
	if l.isNil(operand) {
		return l.zero(to)
	}
	if c := l.program.info.Types[operand].Value; c != nil && to.plain {
		return l.constant(c, to) // to a type parameter: rounded once
	}
	if c := l.program.info.Types[operand].Value; c != nil && to.kind == sliceKind && to.holdsBytes() {
		return l.bytesOfText(e, constant.StringVal(c), to)
	}
	if v := l.narrowedMath(e, to); v != nil {
		return v
	}
	v := l.expr(operand)
	l.moveTo(e.Pos())
	return l.convert(v, l.shapeAt(operand), to)
}

// arguments returns a value for each parameter, with variadic ones in a slice.
func (l *lowerer) arguments(e *ast.CallExpr) []value {
	signature := l.typeOf(e.Fun).Underlying().(*types.Signature)
	var shapes []*shape
	for param := range signature.Params().Variables() {
		shapes = append(shapes, l.shapeOf(param.Type()))
	}
	if !signature.Variadic() || e.Ellipsis.IsValid() {
		return l.exprsAs(e.Args, shapes)
	}
	fixed, given := len(shapes)-1, len(e.Args)
	if given == 1 {
		if tuple, ok := l.typeOf(e.Args[0]).(*types.Tuple); ok {
			given = tuple.Len()
		}
	}
	slice := shapes[fixed]
	array := l.shapeOf(types.NewArray(slice.elem, int64(given-fixed)))
	args := l.exprsAs(e.Args, append(shapes[:fixed], slices.Repeat([]*shape{array.element}, array.length)...))
	rest := l.zero(slice)
	if array.length > 0 {
		rest = l.arraySequence(l.arrayOf(e, args[fixed:], array)).value(slice)
	}
	return append(args[:fixed], rest)
}

// namedFunc returns the package-level function that e names, if it names one.
func (l *lowerer) namedFunc(e ast.Expr) (*types.Func, []types.Type) {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		if l.program.info.Types[e.Index].IsType() {
			return l.namedFunc(e.X)
		}
	case *ast.IndexListExpr:
		return l.namedFunc(e.X)
	case *ast.SelectorExpr:
		if l.program.info.Selections[e] == nil {
			return l.namedFunc(e.Sel)
		}
	case *ast.Ident:
		if fn, ok := l.program.info.Uses[e].(*types.Func); ok {
			return fn, l.frame.types.applyAll(slices.Collect(l.program.info.Instances[e].TypeArgs.Types()))
		}
	}
	return nil, nil
}

// lookupMethod finds the method that e selects, now that the receiver's type is
// known, and the path of embedded fields that leads to it.
func (l *lowerer) lookupMethod(e *ast.SelectorExpr) (*types.Func, []int) {
	declared := l.program.info.Uses[e.Sel]
	found, path, _ := types.LookupFieldOrMethod(l.typeOf(e.X), true, declared.Pkg(), declared.Name())
	method := found.(*types.Func)
	if l.moveTo(e.Pos()); !l.admits(l.shapeOf(method.Signature().Recv().Type())) {
		return nil, nil
	}
	return method, path[:len(path)-1]
}

// method evaluates the receiver of x.method. It returns nil if it refuses.
func (l *lowerer) method(e *ast.SelectorExpr) (method *types.Func, typeArgs []types.Type, receiver value, s *shape) {
	method, path := l.lookupMethod(e)
	if method == nil {
		return nil, nil, nil, nil
	}
	typeArgs, receiver, s = l.receiver(l.follow(l.place(e.X), path, e.Sel), method)
	return method.Origin(), typeArgs, receiver, s
}

// receiver reads p, or takes its address, or follows it, as method needs.
func (l *lowerer) receiver(p place, method *types.Func) (typeArgs []types.Type, v value, s *shape) {
	_, byPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	switch isPointer := p.shape.kind == pointerKind; {
	case byPointer && isPointer:
		return typeArgsOf(p.shape.elem), l.load(p), p.shape
	case byPointer:
		return typeArgsOf(p.shape.typ), p.address(), l.shapeOf(types.NewPointer(p.shape.typ))
	case isPointer:
		p = l.deref(l.load(p), p.shape)
	}
	return typeArgsOf(p.shape.typ), l.load(p), p.shape
}

// methodValue lowers x.method or T.method where it is not called at once.
func (l *lowerer) methodValue(e *ast.SelectorExpr, selection *types.Selection) value {
	if selection.Kind() == types.MethodVal {
		if method, typeArgs, receiver, s := l.method(e); method != nil {
			bound := l.temporary(e.Sel, receiver, s)
			return l.funcValue(e, &function{object: method, typeArgs: typeArgs, bound: &bound})
		}
		return l.zero(l.shapeAt(e))
	}
	method, path := l.lookupMethod(e)
	if method == nil || len(path) > 0 || !types.Identical(method.Signature().Recv().Type(), l.typeOf(e.X)) {
		return l.refuseValue(l.shapeAt(e), "this method expression needs a wrapper; write a function literal that calls the method")
	}
	owner := l.shapeAt(e.X)
	if owner.kind == pointerKind {
		owner = l.shapeOf(owner.elem)
	}
	return l.declaredFuncValue(method.Origin(), typeArgsOf(owner.typ))
}

func (l *lowerer) closure(e *ast.FuncLit) value {
	f := l.frame
	return l.funcValue(e, &function{
		name: "a function literal", source: f.source, types: f.types, scope: f,
		signature: l.program.info.TypeOf(e).(*types.Signature), body: e.Body,
	})
}

// declaredFuncValue returns a reference to a declared function. It is the same
// wherever the function is named, so functions may return each other.
func (l *lowerer) declaredFuncValue(fn *types.Func, typeArgs []types.Type) value {
	for _, r := range l.functions[fn] {
		if slices.EqualFunc(r.function.typeArgs, typeArgs, types.Identical) {
			return value{l.selectorOf(r)}
		}
	}
	r := l.newRegion(functionRegion, "a function")
	r.function = &function{object: fn, typeArgs: typeArgs}
	l.functions[fn] = append(l.functions[fn], r)
	return value{l.selectorOf(r)}
}

// funcValue returns a reference to the closure or method value that owner evaluates to.
func (l *lowerer) funcValue(owner ast.Node, fn *function) value {
	r := l.frame.temporaries[owner]
	if r == nil {
		r = l.newRegion(functionRegion, "a function")
		l.frame.temporaries[owner] = r
	}
	r.function, r.depth = fn, l.depth
	return value{l.selectorOf(r)}
}

// callValue calls whichever function a value refers to.
func (l *lowerer) callValue(callee value, args []value, result *shape) value {
	return l.dispatch(l.checkNotNil(callee[selectorCell]), result, func(ts targets) value {
		r := ts[0].region
		fn, all := r.function, args
		if fn.bound != nil {
			all = append([]value{l.load(*fn.bound)}, args...)
		}
		switch {
		case fn.object == nil:
			return l.inline(fn, r, all, result)
		case l.isCallable(fn.object):
			return l.callDeclared(fn.object, fn.typeArgs, r, all, result)
		}
		return l.zero(result)
	})
}
