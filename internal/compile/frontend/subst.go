package frontend

import (
	"go/token"
	"go/types"
	"slices"
)

// A substitution replaces the type parameters of one inlined function with its
// type arguments. The nil substitution changes nothing.
type substitution map[types.Type]types.Type

func newSubstitution(fn *types.Func, args []types.Type) substitution {
	if len(args) == 0 {
		return nil
	}
	params := fn.Signature().TypeParams()
	if fn.Signature().Recv() != nil {
		params = fn.Signature().RecvTypeParams()
	}
	s := substitution{}
	for i, arg := range args {
		s[params.At(i)] = arg
	}
	return s
}

func typeArgsOf(t types.Type) []types.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return slices.Collect(named.TypeArgs().Types())
	}
	return nil
}

// apply substitutes as far as layout and method lookup need. A type declared
// within the function becomes a new type.
func (s substitution) apply(t types.Type) types.Type {
	if s == nil {
		return t
	}
	if done, ok := s[t]; ok {
		return done
	}
	s[t] = s.rebuild(t)
	return s[t]
}

func (s substitution) applyAll(list []types.Type) []types.Type {
	applied := make([]types.Type, len(list))
	for i, t := range list {
		applied[i] = s.apply(t)
	}
	return applied
}

func (s substitution) rebuild(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Alias:
		return s.apply(types.Unalias(t))
	case *types.Pointer:
		return types.NewPointer(s.apply(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(t.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(t.Elem()), t.Len())
	case *types.Struct:
		return types.NewStruct(s.variables(slices.Collect(t.Fields())), nil)
	case *types.Tuple:
		return types.NewTuple(s.variables(slices.Collect(t.Variables()))...)
	case *types.Signature:
		params, results := s.apply(t.Params()).(*types.Tuple), s.apply(t.Results()).(*types.Tuple)
		return types.NewSignatureType(nil, nil, nil, params, results, t.Variadic())
	case *types.Named:
		if args := typeArgsOf(t); len(args) > 0 {
			instance, _ := types.Instantiate(nil, t.Origin(), s.applyAll(args), false) // cannot fail unvalidated
			return instance
		}
		if pkg := t.Obj().Pkg(); pkg != nil && t.Obj().Parent() != pkg.Scope() {
			local := types.NewNamed(types.NewTypeName(token.NoPos, pkg, t.Obj().Name(), nil), nil, nil)
			s[t] = local // it may refer to itself
			local.SetUnderlying(s.apply(t.Underlying()))
			return local
		}
	}
	return t
}

func (s substitution) variables(list []*types.Var) []*types.Var {
	for i, v := range list {
		list[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), s.apply(v.Type()), v.Embedded())
	}
	return list
}
