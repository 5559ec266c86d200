package elementary

import "math"

// A pair is the number hi + lo, which has up to twice the precision of T. Only
// sum and orderedSum make lo less than a unit in hi's last place.
type pair[T Float] struct{ hi, lo T }

// constant returns the pair nearest to the exact sum of two numbers.
func constant[T Float](hi, lo float64) pair[T] {
	return pair[T]{T(hi), T(hi - float64(T(hi)) + lo)}
}

func ln2[T Float]() pair[T]    { return constant[T](math.Ln2, math.Ln2-0x1.62e42fefa39efp-1) }
func log2E[T Float]() pair[T]  { return constant[T](math.Log2E, math.Log2E-0x1.71547652b82fep0) }
func log10E[T Float]() pair[T] { return constant[T](math.Log10E, math.Log10E-0x1.bcb7b1526e50ep-2) }
func halfPi[T Float]() pair[T] { return constant[T](math.Pi/2, math.Pi/2-0x1.921fb54442d18p0) }
func sqrtPi[T Float]() pair[T] { return constant[T](math.SqrtPi, math.SqrtPi-0x1.c5bf891b4ef6bp0) }

// sum returns x+y exactly.
func sum[T Float](x, y T) pair[T] {
	hi := x + y
	ofY := hi - x
	return pair[T]{hi, (x - (hi - ofY)) + (y - ofY)}
}

// orderedSum is sum for an x that is zero or at least as large as y.
func orderedSum[T Float](x, y T) pair[T] {
	hi := x + y
	return pair[T]{hi, y - (hi - x)}
}

// product returns x*y exactly, barring underflow.
func product[T Float](x, y T) pair[T] {
	hi := unfused(x * y)
	return pair[T]{hi, FMA(x, y, -hi)}
}

func (x pair[T]) rounded() T { return x.hi + x.lo }

func (x pair[T]) normal() pair[T] { return orderedSum(x.hi, x.lo) }

// scaled multiplies by zero or a power of two, of either sign.
func (x pair[T]) scaled(k T) pair[T] { return pair[T]{unfused(x.hi * k), unfused(x.lo * k)} }

func (x pair[T]) plus(y T) pair[T] {
	s := sum(x.hi, y)
	return pair[T]{s.hi, s.lo + x.lo}
}

// plusLesser adds a y that is no larger than x, unless x is zero.
func (x pair[T]) plusLesser(y pair[T]) pair[T] {
	s := orderedSum(x.hi, y.hi)
	return pair[T]{s.hi, s.lo + x.lo + y.lo}
}

func (x pair[T]) times(y T) pair[T] {
	p := product(x.hi, y)
	return pair[T]{p.hi, FMA(x.lo, y, p.lo)}
}

// timesPair multiplies by a y whose lo is slight.
func (x pair[T]) timesPair(y pair[T]) pair[T] {
	p := x.times(y.hi)
	return pair[T]{p.hi, FMA(x.hi, y.lo, p.lo)}
}

// over divides by a y whose lo is slight.
func (x pair[T]) over(y pair[T]) pair[T] {
	inverse := 1 / y.hi
	q := unfused(x.hi * inverse)
	return pair[T]{q, unfused(FMA(-q, y.lo, FMA(-q, y.hi, x.hi)+x.lo) * inverse)}
}

// sqrt takes the root of an x whose lo is slight, and which is 0 or not tiny.
func (x pair[T]) sqrt() pair[T] {
	root := Sqrt(x.hi)
	return pair[T]{root, (FMA(-root, root, x.hi) + x.lo) / max(root+root, 0x1p-100)}
}

func choosePair[T Float](cond bool, then, otherwise pair[T]) pair[T] {
	if cond {
		return then
	}
	return otherwise
}
