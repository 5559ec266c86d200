package frontend

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// mathOps are the functions of package math that are one operation.
var mathOps = map[string]ir.Op{
	"Sqrt": ir.Sqrt, "Abs": ir.Abs, "Floor": ir.Floor, "Ceil": ir.Ceil,
	"Trunc": ir.RoundToZero, "RoundToEven": ir.RoundToEven, "FMA": ir.FMA,
}

// mathBitcasts are those that reinterpret bits, with the types that they yield.
var mathBitcasts = map[string]ir.Type{
	"Float32bits": ir.I32, "Float64bits": ir.I64, "Float32frombits": ir.F32, "Float64frombits": ir.F64,
}

// elementaryOps are the functions of package elementary whose bodies are only for plain Go.
var elementaryOps = map[string]ir.Op{"FMA": ir.FMA, "rsqrtEstimate": ir.RsqrtApprox}

// printingPackages hold no function that a kernel can call.
var printingPackages = []string{"fmt", "log"}

// standInPrefixes start the names of prelude functions that replace those of a package.
var standInPrefixes = map[string]string{
	"math": "Math", "math/bits": "Bits",
	"bytes": "Bytes", "strings": "Strings", "internal/stringslite": "Strings", "internal/bytealg": "Bytealg",
	"unicode/utf8": "UTF8",
}

// isCallable refuses, by name, a function that kernels cannot call.
func (l *lowerer) isCallable(fn *types.Func) bool {
	switch path := fn.Pkg().Path(); {
	case slices.Contains(printingPackages, path):
		l.refuse("a kernel cannot call %s; write the values to a slice, and print them after the launch", l.funcName(fn))
	default:
		return true
	}
	return false
}

// intrinsic lowers a call that the IR has operations for, or returns nil.
func (l *lowerer) intrinsic(fn *types.Func, args []value) value {
	nodes := slices.Concat(args...).nodes()
	switch path, name := fn.Pkg().Path(), fn.Name(); {
	case path == "math" && mathOps[name] != ir.Invalid:
		return valueOf(l.Op(mathOps[name], nodes...))
	case path == "math" && mathBitcasts[name] != ir.Void:
		return valueOf(l.Convert(ir.Bitcast, mathBitcasts[name], nodes[0]))
	case path == elementaryPath && elementaryOps[name] != ir.Invalid:
		return valueOf(l.Op(elementaryOps[name], nodes...))
	case path == elementaryPath && name == "rarely":
		l.rareCond = nodes[0]
		return args[0]
	case fn.Pkg() == l.program.prelude.types && name == "isConstant":
		return valueOf(l.isConstant(nodes[0]))
	case path == "math/bits" && strings.HasPrefix(name, "OnesCount"):
		return valueOf(l.atLeast(ir.I64, l.Op(ir.PopCount, nodes[0])))
	case path == "math/bits" && strings.HasPrefix(name, "Len"):
		return l.bitLength(nodes[0])
	case path == "math/bits" && strings.HasPrefix(name, "TrailingZeros"):
		return l.bitLength(l.Op(ir.And, l.Op(ir.Sub, nodes[0], l.Int(nodes[0].Type, 1)), l.Op(ir.Not, nodes[0])))
	case path == "math/bits" && name == "Mul64":
		return valueOf(l.Op(ir.MulHiU, nodes[0], nodes[1]), l.Op(ir.Mul, nodes[0], nodes[1]))
	}
	return nil
}

func (l *lowerer) bitLength(x *ir.Node) value {
	x = l.atLeast(ir.I32, x)
	return valueOf(l.atLeast(ir.I64, l.Op(ir.Sub, l.Int(x.Type, int64(x.Type.Bits())), l.Op(ir.LeadingZeros, x))))
}

// atLeast extends an unsigned number that is narrower than t.
func (l *lowerer) atLeast(t ir.Type, x *ir.Node) *ir.Node {
	if x.Type < t {
		return l.Convert(ir.ZeroExt, t, x)
	}
	return x
}

// standIn returns the function of package elementary or of the prelude that
// replaces fn, or nil. A generic one takes the type of its first argument.
func (l *lowerer) standIn(fn *types.Func) *types.Func {
	path := fn.Pkg().Path()
	prefix, ok := standInPrefixes[path]
	if !ok || !fn.Exported() {
		return nil
	}
	if own, ok := l.program.elementary.types.Scope().Lookup(fn.Name()).(*types.Func); ok && path == "math" {
		return own
	}
	return l.preludeFunc(prefix + fn.Name())
}

func floatType(v value) types.Type {
	if v.node().Type == ir.F32 {
		return types.Typ[types.Float32]
	}
	return types.Typ[types.Float64]
}

func (l *lowerer) preludeFunc(name string) *types.Func {
	fn, _ := l.program.prelude.types.Scope().Lookup(name).(*types.Func)
	return fn
}

func (l *lowerer) inPrelude() bool { return l.frame.source == l.program.prelude }

func (l *lowerer) callPrelude(name string, args ...value) value {
	fn := l.preludeFunc(name)
	return l.callNamed(fn, nil, args, l.shapeOf(fn.Signature().Results()))
}

// roundedSingle lowers Round of a widened float32 in 32 bits, which hold the result exactly. It returns nil for any other call.
func (l *lowerer) roundedSingle(standIn *types.Func, args []value) value {
	if standIn.Name() != "Round" || args[0].node().Op != ir.FloatToFloat || args[0].node().Type != ir.F64 {
		return nil
	}
	single := types.Typ[types.Float32]
	rounded := l.callNamed(standIn, []types.Type{single}, []value{valueOf(args[0].node().Args[0])}, l.shapeOf(single))
	return valueOf(l.Convert(ir.FloatToFloat, ir.F64, rounded.node()))
}

// narrowedMath lowers float32(math.F(float64(x))) as F on float32, for a
// float32 x. It returns nil for any other conversion.
func (l *lowerer) narrowedMath(e *ast.CallExpr, to *shape) value {
	call, operands := l.narrowable(e)
	if call == nil {
		return nil
	}
	args := make([]value, len(operands))
	for i, operand := range operands {
		if c := l.program.info.Types[operand].Value; c != nil {
			args[i] = l.constant(c, to)
		} else {
			args[i] = l.expr(operand)
		}
	}
	fn, _ := l.namedFunc(call.Fun)
	l.moveTo(call.Pos())
	return l.callNamed(fn, nil, args, to)
}

// narrowable returns the call that e converts to float32, and its float32
// operands, if the call has a float32 form.
func (l *lowerer) narrowable(e *ast.CallExpr) (*ast.CallExpr, []ast.Expr) {
	if !l.program.info.Types[e.Fun].IsType() || l.shapeAt(e).scalar != ir.F32 {
		return nil, nil
	}
	call, ok := ast.Unparen(e.Args[0]).(*ast.CallExpr)
	if !ok {
		return nil, nil
	}
	fn, _ := l.namedFunc(call.Fun)
	if fn == nil || fn.Pkg().Path() != "math" {
		return nil, nil
	}
	if standIn := l.standIn(fn); mathOps[fn.Name()] == ir.Invalid && (standIn == nil || !isGeneric(standIn.Type())) {
		return nil, nil
	}
	operands := make([]ast.Expr, len(call.Args))
	for i, arg := range call.Args {
		if operands[i] = l.asFloat32(arg); operands[i] == nil {
			return nil, nil
		}
	}
	return call, operands
}

// asFloat32 returns x for float64(x) with a float32 x, and a constant that
// float32 holds exactly. Otherwise it returns nil.
func (l *lowerer) asFloat32(e ast.Expr) ast.Expr {
	if c := l.program.info.Types[e].Value; c != nil {
		if _, exact := constant.Float32Val(constant.ToFloat(c)); exact {
			return e
		}
		return nil
	}
	widening, ok := ast.Unparen(e).(*ast.CallExpr)
	if ok && l.program.info.Types[widening.Fun].IsType() && l.shapeAt(widening.Args[0]).scalar == ir.F32 {
		return widening.Args[0]
	}
	return nil
}
