package elementary

// Asin returns the arcsine of x.
func Asin[T Float](x T) T {
	arc, folded := arcsine(Abs(x))
	return withSignOf(quartersPlus(choose[T](folded, 1, 0), choose[T](folded, -2, 1), arc), x)
}

// Acos returns the arccosine of x.
func Acos[T Float](x T) T {
	arc, folded := arcsine(Abs(x))
	sign := withSignOf(1, x)
	return quartersPlus(choose(folded, 1-sign, 1), choose(folded, sign+sign, -sign), arc)
}

// arcsine returns the arcsine of a, or, folded, half of its arccosine.
func arcsine[T Float](a T) (arc pair[T], folded bool) {
	folded = a > 0.5
	z := choose(folded, FMA(a, -0.5, 0.5), unfused(a*a))
	s := choosePair(folded, pair[T]{hi: z}.sqrt(), pair[T]{hi: a})
	return pair[T]{s.hi, FMA(s.hi*z, asinPoly(z), s.lo)}, folded
}

// quartersPlus returns quarters*π/2 + k*arc, for a k that multiplies exactly.
func quartersPlus[T Float](quarters, k T, arc pair[T]) T {
	return halfPi[T]().times(quarters).plusLesser(arc.scaled(k)).rounded()
}

// Atan returns the arctangent of x.
func Atan[T Float](x T) T {
	const asGoodAsInfinite = 0x1p60
	a := min(Abs(x), asGoodAsInfinite)
	steep := a > 1
	return withSignOf(arctangent(choose[T](steep, 1, 0), choose[T](steep, -1, 1), min(a, 1), max(a, 1)), x)
}

// Atan2 returns the angle of the point (x, y).
func Atan2[T Float](y, x T) T {
	steep := Abs(y) > Abs(x)
	lesser, greater := choose(steep, Abs(x), Abs(y)), choose(steep, Abs(y), Abs(x))
	if greater == 0 || greater == inf[T]() {
		lesser, greater = choose(lesser == inf[T](), 1, lesser*0), 1
	}
	// The sum of the two must not overflow, nor their quotient's remainder be subnormal.
	scale := choose(greater < 1, 0x1p60, choose[T](greater > 0x1p60, 0.5, 1))
	sign := withSignOf(1, x)
	return withSignOf(arctangent(choose(steep, 1, 1-sign), choose(steep, -sign, sign), unfused(lesser*scale), unfused(greater*scale)), y)
}

// arctangent returns quarters*π/2 + sign*atan(lesser/greater). It measures a large
// angle from π/4.
func arctangent[T Float](quarters, sign, lesser, greater T) T {
	divisor := pair[T]{hi: greater}
	if lesser+lesser > greater {
		quarters, lesser, divisor = FMA(sign, 0.5, quarters), lesser-greater, orderedSum(greater, lesser)
	}
	q := lesser / divisor.hi
	z, lost := unfused(q*q), FMA(-q, divisor.lo, FMA(-q, divisor.hi, lesser))/divisor.hi
	roughSlope := 1 - z
	return quartersPlus(quarters, sign, pair[T]{q, FMA(q*z, atanPoly(z), lost*roughSlope)})
}
