package footprint

import "math"

// fuel bounds the expressions visited for one access. The rest count as unknown.
const fuel = 4000

// An evaluator turns expressions into forms, for one access of one launch.
type evaluator struct {
	state
	exprs  []Expr
	launch *Launch
	fuel   int

	// A guard may bound a sum of variables more tightly than their own ranges
	// do. If tight is set the sum becomes a variable, which keeps the bound but
	// forgets how it depends on the item. Otherwise loose records the loss.
	tight, loose bool
}

// evaluate fills in x, which must be zero.
func (e *evaluator) evaluate(x *value, ref Ref) {
	e.add(&x.form, ref, 1)
	e.measure(x)
}

// add adds scale times an expression to f.
func (e *evaluator) add(f *form, ref Ref, scale int64) {
	if v, ok := e.variableFor(ref); ok {
		f.addVariable(v, scale)
		return
	}
	x := &e.exprs[ref]
	switch e.fuel--; {
	case e.fuel < 0 || x.Op == Unknown:
		f.wild = true
	case x.Op == Item:
		f.addVariable(int(x.Imm), scale)
	case x.Op.isUniformLeaf():
		f.constant += scale * e.uniform(x)
	case x.Op == Add:
		e.add(f, x.A, scale)
		e.add(f, x.B, scale)
	case x.Op == Sub:
		e.add(f, x.A, scale)
		e.add(f, x.B, -scale)
	case x.Op == Mul && e.exprs[x.B].Op.isUniformLeaf():
		e.add(f, x.A, scale*e.uniform(&e.exprs[x.B]))
	case x.Op == When:
		e.assume(x.A)
		e.add(f, x.B, scale)
	case x.Op == Choice:
		e.addBounded(f, ref, interval{0, x.Imm}, scale)
	case x.Op == Trips:
		e.addTrips(f, ref, scale)
	case x.Op == Either:
		e.addEither(f, ref, scale)
	default:
		e.addOperation(f, ref, scale)
	}
}

func (op Op) isUniformLeaf() bool { return op >= Const && op <= Origin }

func (e *evaluator) uniform(x *Expr) int64 {
	switch x.Op {
	case Scalar:
		return e.launch.Scalars[x.Imm]
	case Len:
		return int64(e.launch.Buffers[x.Imm].Len)
	case Cap:
		return int64(e.launch.Buffers[x.Imm].Cap)
	case Size:
		return int64(e.launch.Size[x.Imm])
	case Origin:
		return int64(e.launch.Origin[x.Imm])
	}
	return x.Imm
}

// addBounded adds an expression of which only bounds are known.
func (e *evaluator) addBounded(f *form, ref Ref, bounds interval, scale int64) {
	if bounds.single() {
		f.constant += scale * bounds.lo
	} else if bounds == everything {
		f.wild = true
	} else if v, ok := e.define(ref, bounds); ok {
		f.addVariable(v, scale)
	} else {
		f.wild = true
	}
}

func (e *evaluator) addOperation(f *form, ref Ref, scale int64) {
	x := &e.exprs[ref]
	var a, b value
	e.evaluate(&a, x.A)
	if x.Op == Signed || x.Op == Unsigned {
		e.addWrapped(f, ref, &a, scale)
		return
	}
	e.evaluate(&b, x.B)
	if a.single() && b.single() {
		f.constant += scale * apply(x.Op, a.lo, b.lo)
	} else if !e.addLinear(f, x.Op, &a, &b, scale) {
		e.addBounded(f, ref, bound(x.Op, a.interval, b.interval), scale)
	}
}

// addWrapped adds the low bits of a, which stay linear if a wraps equally often in all items.
func (e *evaluator) addWrapped(f *form, ref Ref, a *value, scale int64) {
	x := &e.exprs[ref]
	period := int64(1) << x.Imm
	bounds := interval{0, period - 1}
	if x.Op == Signed {
		bounds = interval{-period / 2, period/2 - 1}
	}
	lowest := (a.lo-bounds.lo)&(period-1) + bounds.lo
	if a.span() > uint64(bounds.hi-lowest) {
		e.addBounded(f, ref, bounds, scale)
		return
	}
	f.addForm(&a.form, scale)
	f.constant += scale * (lowest - a.lo)
}

func (e *evaluator) addEither(f *form, ref Ref, scale int64) {
	x, before := &e.exprs[ref], e.state
	var a, b value
	e.evaluate(&a, x.A)
	first := e.state
	e.state = before
	e.evaluate(&b, x.B)
	switch {
	case e.join(&first, &before):
		e.addBounded(f, ref, a.hull(b.interval), scale)
	case first.dead:
		f.addForm(&b.form, scale)
	default:
		f.addForm(&a.form, scale)
	}
}

// addTrips adds a loop's count. If the loop cannot repeat after some count below
// a horizon, it never gets past that count. A far horizon tells nothing about a
// counter that would wrap on the way there, so nearer ones are tried in turn.
func (e *evaluator) addTrips(f *form, ref Ref, scale int64) {
	v, ok := e.define(ref, naturals)
	if !ok {
		f.wild = true
		return
	}
	f.addVariable(v, scale)
	before, most := e.state, int64(math.MaxInt64)
	for _, exponent := range [...]uint8{44, 30, 26, 22, 18, 14, 10, 6} {
		horizon := int64(1) << exponent
		e.ranges[v].hi = horizon
		e.assume(e.exprs[ref].A)
		last := e.ranges[v].hi
		if e.dead {
			last = -1
		}
		e.state = before
		if last < horizon {
			most = last + 1
			break
		}
	}
	e.ranges[v].hi = most
}
