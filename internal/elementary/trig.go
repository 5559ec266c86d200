package elementary

import "math"

// Sin returns the sine of x, by one polynomial for half a turn.
func Sin[T Float](x T) T {
	halves, rough, rest := reduce(x, 2)
	y := halves.negateByBit(0, sinOfHalfTurn(rest.hi, rough*rough))
	if rarely(isHugeAngle(x)) {
		y = reduceHuge(x).sin()
	}
	return y
}

// sinOfHalfTurn returns the sine of r, given its square. Adding 0 makes that of -0 be -0.
func sinOfHalfTurn[T Float](r, square T) T {
	if is32[T]() { // the tighter bound needs most of the cubic term to be exact
		return FMA(-square, FMA(r, T(sinLessEighthPoly(float32(square))), FMA(r, 0.125, 0)), r)
	}
	return FMA(FMA(r, square, 0), T(sinPoly(float64(square))), r)
}

// Cos returns the cosine of x.
func Cos[T Float](x T) T {
	y := reduceModerate(x).cos()
	if rarely(isHugeAngle(x)) {
		y = reduceHuge(x).cos()
	}
	return y
}

// Sincos returns the sine and cosine of x.
func Sincos[T Float](x T) (sin, cos T) {
	a := reduceAny(x)
	sin, cos = sinOrCos(a.rest.hi, false), sinOrCos(a.rest.hi, true)
	odd := a.quarters.isOdd()
	return a.quarters.negateByBit(1, choose(odd, cos, sin)), a.quarters.plus(1).negateByBit(1, choose(odd, sin, cos))
}

// Tan returns the tangent of x.
func Tan[T Float](x T) T {
	a := reduceAny(x)
	r := a.rest
	z := r.hi * r.hi
	cos := pair[T]{hi: 1}.plusLesser(product(z, sinCosPoly(z, true)))
	cos.lo = FMA(-r.hi, r.lo, cos.lo)
	sin := orderedSum(r.hi, FMA(z*r.hi, sinCosPoly(z, false), r.lo*cos.hi))
	odd := a.quarters.isOdd()
	y := choosePair(odd, cos.scaled(-1), sin).over(choosePair(odd, sin, cos)).rounded()
	return choose(isSlight(x), x, y)
}

// An angle is a number of quarter turns, right modulo 4, and a rest of at most about π/4.
type angle[T Float] struct {
	quarters whole[T]
	rest     pair[T]
}

func (a angle[T]) sin() T { return a.quarters.negateByBit(1, sinOrCos(a.rest.hi, a.quarters.isOdd())) }

func (a angle[T]) cos() T { return angle[T]{a.quarters.plus(1), a.rest}.sin() }

func sinOrCos[T Float](r T, cos bool) T {
	z, leading := r*r, choose(cos, 1, r)
	return FMA(sinCosPoly(z, cos), FMA(z, leading, 0), leading) // adding 0 makes the sine of -0 be -0
}

// isHugeAngle reports whether x is beyond the reach of reduce.
func isHugeAngle[T Float](x T) bool { return exceeds(x, byType[T](0x1p16, 0x1p32)) }

func reduceAny[T Float](x T) angle[T] {
	a := reduceModerate(x)
	if rarely(isHugeAngle(x)) {
		a = reduceHuge(x)
	}
	return a
}

func reduceModerate[T Float](x T) angle[T] {
	quarters, _, rest := reduce(x, 1)
	return angle[T]{quarters, rest}
}

// reduce subtracts the nearest multiple of a step of 1 or 2 quarter turns. It does
// so in three parts, after Cody and Waite, the first of them exactly. The parts
// are all positive, which keeps the sign of -0. The rough rest is ready sooner,
// and differs only where it is tiny.
func reduce[T Float](x, step T) (steps whole[T], rough T, rest pair[T]) {
	const (
		first32, second32 = 0x1.921fb4p0, 0x1.4442dp-24
		first64, second64 = 0x1.921fb54442d18p0, 0x1.1a62633145c06p-54
	)
	first, second := step*byType[T](first32, first64), step*byType[T](second32, second64)
	third := step * byType[T](math.Pi/2-first32-second32, math.Pi/2-first64-second64)

	steps = nearest(x, 2/math.Pi/step)
	n := steps.value()
	exact := FMA(n, -first, x)
	rough = FMA(n, -second, exact)
	hi := FMA(n, -third, rough)
	fine := product(n, -second).plus(exact)
	return steps, rough, pair[T]{hi, FMA(n, -third, fine.hi-hi+fine.lo)}
}

// reduceHuge multiplies by as many digits of 2/π as matter, and drops whole turns
// from each exact product, after Payne and Hanek. The sum is exact for as long as
// its terms can cancel. An infinity gives a NaN.
func reduceHuge[T Float](x T) angle[T] {
	if is32[T]() {
		return reduceHugeInIntegers(x)
	}
	var quarters float64
	fraction := pair[float64]{hi: float64(x - x)}
	scaled := float64(x + (x - x))
	for i := uint(0); math.Abs(scaled) > 0x1p-130; i++ {
		scaled *= 0x1p-48
		term := product(scaled, twoOverPi[min(i, uint(len(twoOverPi)-1))]) // which needs no bounds check
		fraction = fraction.plus(lessTurns(term.hi)).plus(lessTurns(term.lo))
		n := math.RoundToEven(fraction.hi)
		quarters, fraction = quarters+n, sum(fraction.hi-n, fraction.lo)
	}
	rest := fraction.timesPair(halfPi[float64]()).normal()
	return angle[T]{wholeOf(T(quarters)), constant[T](rest.hi, rest.lo)}
}

// reduceHugeInIntegers is reduceHuge for a float32, on a device that may lack float64.
// The product counts quarter turns, with 62 bits after the point; whole turns wrap away.
func reduceHugeInIntegers[T Float](x T) angle[T] {
	significand, start := uint64(bits32(x)%one32+one32), uint64(bits32(x)&^sign32/one32)-120
	turns := significand*bitsOfTwoOverPi(start) + significand*(bitsOfTwoOverPi(start+64)>>32)>>32
	quarters, f := T(int32((turns+1<<61)>>62)), int64(turns<<2)
	fraction := sum(T(int32(f>>40))*0x1p-24+(x-x), T(int32(f>>16&0xffffff))*0x1p-48).plus(T(int32(f&0xffff)) * 0x1p-64)
	sign := withSignOf(1, x)
	return angle[T]{wholeOf(unfused(sign * quarters)), fraction.normal().timesPair(halfPi[T]()).normal().scaled(sign)}
}

// bitsOfTwoOverPi returns 64 bits of 2/π, from a place counted from the 32nd before the
// point. A shift by a count that has wrapped below 0 gives 0.
func bitsOfTwoOverPi(start uint64) (bits uint64) {
	for i, word := range [...]uint64{0xa2f9836e, 0x4e441529fc2757d1, 0xf534ddc0db629599, 0x3c439041fe5163ab} {
		bits |= word<<(start-64*uint64(i)) | word>>(64*uint64(i)-start)
	}
	return bits
}

// lessTurns returns a number of quarter turns, less the nearest multiple of 4.
func lessTurns(quarters float64) float64 {
	return math.FMA(math.RoundToEven(quarters*0.25), -4, quarters)
}
