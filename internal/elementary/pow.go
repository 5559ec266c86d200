package elementary

// Pow returns x^y. The exponents that are usually written as constants need no logarithm.
func Pow[T Float](x, y T) T {
	var power T
	found := y == 0 || y == 1 || y == 2
	if rarely(!found && Abs(y) < 2*highestPowerBit && (Trunc(y) == y || y == 0.5)) {
		power, found = shortPow(x, y)
	}
	if !found {
		power = powByLog(x, y)
	}
	return choose(y == 2, unfused(x*x), choose(y == 0, 1, choose(y == 1, x, power)))
}

const highestPowerBit = 8

// shortPow returns a root, or a small whole power by squaring. It fails near underflow and overflow.
func shortPow[T Float](x, y T) (_ T, ok bool) {
	if y == 0.5 {
		return Sqrt(x), x > 0
	}
	power, left := pair[T]{hi: x}, Abs(y)
	for _, bit := range [...]T{highestPowerBit, 4, 2, 1} {
		if Abs(y) >= 2*bit {
			power = power.timesPair(power)
			power = choosePair(left >= bit, power.times(x), power)
		}
		left = choose(left >= bit, left-bit, left)
	}
	limit := byType[T](0x1p90, 0x1p900)
	ok = Abs(power.hi) < limit && Abs(power.hi) > 1/limit
	return choosePair(y < 0, pair[T]{hi: 1}.over(power), power).rounded(), ok
}

// powByLog returns e^(y ln |x|), with the sign and the limits of x^y.
func powByLog[T Float](x, y T) T {
	const beyondAnyResult = 0x1p70
	a := Abs(x)
	exponent := fineLog(a).times(clamp(y, -beyondAnyResult, beyondAnyResult))
	limited := clamp(exponent.hi, -expLimit[T](), expLimit[T]())
	m, n := expPair(pair[T]{limited, choose(limited == exponent.hi, exponent.lo, 0)})
	power := n.scale(m.rounded())
	if ordinary := x > 0 && x < inf[T](); !ordinary {
		power = powLimits(power, x, y)
	}
	return choose(x == 1, 1, power)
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
