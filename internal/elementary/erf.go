package elementary

// erfTailFrom is where erfcTail takes over from erfPoly.
const erfTailFrom = 0.75

// Erf returns the error function of x.
func Erf[T Float](x T) T {
	if Abs(x) < erfTailFrom {
		return FMA(x, erfPoly(x*x), x)
	}
	const roundsToOne = 6
	return withSignOf(1-erfcTail(min(Abs(x), roundsToOne)), x)
}

// Erfc returns 1 - Erf(x).
func Erfc[T Float](x T) T {
	if Abs(x) < erfTailFrom {
		rest := orderedSum(1, -x)
		return rest.hi + FMA(-x, erfPoly(x*x), rest.lo)
	}
	tail := erfcTail(min(Abs(x), byType[T](10.1, 27.3)))
	return choose(x < 0, 2-tail, tail)
}

// erfcTail returns erfc(a) as e^(-a²) / (a√π + h). The polynomial h matters most
// where the tail starts, and there its argument is 0, and so exact.
func erfcTail[T Float](a T) T {
	m, n := expPair(product(a, -a))
	h := erfcPoly((a - erfTailFrom) / (a + 3))
	return n.scale(m.normal().over(sqrtPi[T]().times(a).plusLesser(pair[T]{hi: h})).rounded())
}
