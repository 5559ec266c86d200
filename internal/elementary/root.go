package elementary

// Cbrt returns the cube root of x.
func Cbrt[T Float](x T) T {
	const cbrt2 = 1.259921
	a := Abs(x)
	f, n := split(a)
	third := nearest(n, 1.0/3)
	spare := FMA(third.value(), -3, n) // -1, 0 or 1
	cube := (1 + f) * wholeOf(spare).power()
	root := cbrtStep(unfused(cbrtPoly(f)*choose(spare == 0, 1, choose[T](spare > 0, cbrt2, 1/cbrt2))), cube)
	if !is32[T]() {
		root = cbrtStep(root, cube)
	}
	return choose(a > 0 && a < inf[T](), withSignOf(root*third.power(), x), x)
}

// cbrtStep doubles the correct bits of a root, by Newton's method.
func cbrtStep[T Float](root, cube T) T {
	square := product(root, root)
	return root - FMA(square.lo, root, FMA(square.hi, root, -cube))/(3*square.hi)
}

// Hypot returns √(x² + y²), without needless overflow or underflow.
func Hypot[T Float](x, y T) T {
	x, y = Abs(x), Abs(y)
	lesser, greater := choose(x < y, x, y), choose(x < y, y, x)
	safe, factor := byType[T](0x1p50, 0x1p400), byType[T](0x1p100, 0x1p700)
	large, small := greater > safe, greater < 1/safe
	scale := choose(large, 1/factor, choose(small, factor, 1))
	lesser, greater = lesser*scale, greater*scale
	length := unfused(Sqrt(FMA(greater, greater, lesser*lesser)) * choose(large, factor, choose(small, 1/factor, 1)))
	return choose(x == inf[T]() || y == inf[T](), inf[T](), length)
}

// RsqrtApprox returns about 1/√x, for a positive normal x: the device's estimate,
// and a step of Newton's method.
func RsqrtApprox(x float32) float32 {
	r := rsqrtEstimate(x)
	return FMA(FMA(-x*r, r, 1), 0.5*r, r)
}

// rsqrtEstimate is one instruction in a kernel, and right to 11 bits or more.
func rsqrtEstimate(x float32) float32 { return 1 / Sqrt(x) }
