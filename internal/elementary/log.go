package elementary

// logTail returns ln(1+f) - f as a product, for the f of split.
func logTail[T Float](f T) (a, b T) {
	if is32[T]() {
		return f * f, T(logPoly(float32(f)))
	}
	// With s = f/(2+f), the logarithm is 2s + s³P(s²), and 2s = f - s*f.
	s := f / (2 + f)
	z := s * s
	return s, FMA(z, T(logRatioPoly(float64(z))), -f)
}

// Log returns the natural logarithm of x.
func Log[T Float](x T) T {
	y := logOfParts(splitNormal(x))
	if rarely(!isPositiveNormal(x)) {
		y = withLogLimits(logOfParts(split(x)), x)
	}
	return y
}

func logOfParts[T Float](f, n T) T {
	a, b := logTail(f)
	if is32[T]() { // ln 2 happens to be very near a float32
		return FMA(n, ln2[T]().hi, FMA(a, b, f))
	}
	return FMA(n, ln2[T]().hi, FMA(n, ln2[T]().lo, FMA(a, b, f)))
}

// withLogLimits returns y, unless x is not positive and finite, and then its logarithm.
func withLogLimits[T Float](y, x T) T {
	return choose(x > 0, choose(x == inf[T](), x, y), choose(x == 0, -inf[T](), nan[T]()))
}

// logPair returns ln((1+f) * 2^n) + slight, to about half a last place.
func logPair[T Float](f, n, slight T) pair[T] {
	a, b := logTail(f)
	return ln2[T]().times(n).plusLesser(pair[T]{f, FMA(a, b, slight)})
}

// logOfPair returns ln(x * 2^doublings), for a positive normal x whose lo is slight.
func logOfPair[T Float](x pair[T], doublings T) T {
	f, n := splitNormal(x.hi)
	return logPair(f, n+doublings, x.lo/x.hi).rounded()
}

// Log2 returns the binary logarithm of x.
func Log2[T Float](x T) T { return scaledLog(x, log2E[T]()) }

// Log10 returns the decimal logarithm of x.
func Log10[T Float](x T) T { return scaledLog(x, log10E[T]()) }

func scaledLog[T Float](x T, factor pair[T]) T {
	f, n := split(x)
	return withLogLimits(logPair(f, n, 0).normal().timesPair(factor).rounded(), x)
}

// Log1p returns ln(1+x).
func Log1p[T Float](x T) T {
	whole := sum(1, x)
	y := withLogLimits(logOfPair(whole, 0), whole.hi)
	return choose(isSlight(x), FMA(x*x, -0.5, x), y)
}

// isSlight reports whether x² is lost when added to 1.
func isSlight[T Float](x T) bool { return Abs(x) < byType[T](0x1p-13, 0x1p-27) }
