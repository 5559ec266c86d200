package elementary

// Pow returns x^y, as e^(y ln |x|).
func Pow[T Float](x, y T) T {
	const beyondAnyResult = 0x1p70
	a := Abs(x)
	exponent := fineLog(a).times(clamp(y, -beyondAnyResult, beyondAnyResult))
	limited := clamp(exponent.hi, -expLimit[T](), expLimit[T]())
	m, n := expPair(pair[T]{limited, choose(limited == exponent.hi, exponent.lo, 0)})
	power := n.scale(m.rounded())
	if ordinary := x > 0 && x < inf[T](); !ordinary {
		power = powLimits(power, x, y)
	}
	// A square is common, and a constant y then leaves only the product.
	return choose(y == 2, unfused(x*x), choose(y == 0 || x == 1, 1, choose(y == 1, x, power)))
}

// powLimits returns x^y for an x that is not positive and finite, given |x|^y if
// x is negative and finite.
func powLimits[T Float](power, x, y T) T {
	isWhole, half := Trunc(y) == y, y*0.5
	switch {
	case x != x || y != y:
		power = nan[T]()
	case x == 0 || Abs(x) == inf[T]():
		power = choose((x == 0) == (y < 0), inf[T](), 0)
	case !isWhole:
		power = nan[T]()
	}
	return choose(isWhole && Trunc(half) != half, withSignOf(power, x), power)
}

// fineLog returns the logarithm of a positive finite x, with the ten more bits
// that the exponent of a large power takes up.
func fineLog[T Float](x T) pair[T] {
	f, n := split(x)
	s := pair[T]{hi: f}.over(orderedSum(2, f))
	square := s.timesPair(s)
	twoThirds := constant[T](2.0/3, 2.0/3-0x1.5555555555555p-1)
	series := twoThirds.plusLesser(product(square.hi, powPoly(square.hi)))
	ofFraction := s.scaled(2).plusLesser(square.timesPair(s).timesPair(series))
	return ln2[T]().times(n).plusLesser(ofFraction).normal()
}
