package elementary

import "math"

// expLimit is a little beyond where e^x overflows, and where e^-x rounds to 0.
func expLimit[T Float]() T { return byType[T](105, 746) }

// Exp returns e^x.
func Exp[T Float](x T) T {
	n, m := expParts(x)
	y := n.shift(m)
	if rarely(exceeds(x, byType[T](86, 707))) {
		n, m = expParts(clamp(x, -expLimit[T](), expLimit[T]()))
		y = n.scale(m)
	}
	return y
}

// expParts returns e^x as 2^n * e^r, with |r| at most ln(2)/2.
func expParts[T Float](x T) (n whole[T], m T) {
	n = nearest(x, math.Log2E)
	r := FMA(n.value(), -ln2[T]().lo, FMA(n.value(), -ln2[T]().hi, x))
	return n, FMA(FMA(expPoly(r), r, 1), r, 1)
}

// Exp2 returns 2^x.
func Exp2[T Float](x T) T {
	limit := byType[T](151, 1076)
	x = clamp(x, -limit, limit)
	n := wholeOf(x)
	r := x - n.value()
	return n.scale(FMA(exp2Poly(r), r, 1))
}

// expPair returns e^x as m * 2^n, to about a quarter of a last place. The
// magnitude of x is at most expLimit.
func expPair[T Float](x pair[T]) (m pair[T], n whole[T]) {
	n = nearest(x.hi, math.Log2E)
	r := orderedSum(FMA(n.value(), -ln2[T]().hi, x.hi), FMA(n.value(), -ln2[T]().lo, x.lo))
	m = orderedSum(1, r.hi)
	m.lo = FMA(r.hi*r.hi, expPoly(r.hi), FMA(r.lo, m.hi, m.lo))
	return m, n
}

// Expm1 returns e^x - 1.
func Expm1[T Float](x T) T {
	m, n := expPair(pair[T]{hi: clamp(x, -40, byType[T](89, 710))})
	half := m.scaled(n.plus(-1).power()).plus(-0.5).rounded() // 2^n itself may overflow
	return choose(Abs(x) < byType[T](0x1p-24, 0x1p-53), x, half+half)
}
