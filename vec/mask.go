package vec

// Equal reports where a == b.
func Equal[V Sized[T, M], T Number, M Mask](a, b V) (m M) {
	for i := range len(m) {
		m[i] = a[i] == b[i]
	}
	return m
}

// Less reports where a < b.
func Less[V Sized[T, M], T Number, M Mask](a, b V) (m M) {
	for i := range len(m) {
		m[i] = a[i] < b[i]
	}
	return m
}

// LessEqual reports where a <= b.
func LessEqual[V Sized[T, M], T Number, M Mask](a, b V) (m M) {
	for i := range len(m) {
		m[i] = a[i] <= b[i]
	}
	return m
}

// Select returns the elements of a where m is true, and those of b elsewhere.
func Select[V Sized[T, M], T Number, M Mask](m M, a, b V) V {
	for i := range len(m) {
		if m[i] {
			b[i] = a[i]
		}
	}
	return b
}

// Not returns the opposite of each truth value.
func Not[M Mask](m M) M {
	for i := range len(m) {
		m[i] = !m[i]
	}
	return m
}

// And reports where both a and b are true.
func And[M Mask](a, b M) M {
	for i := range len(a) {
		a[i] = a[i] && b[i]
	}
	return a
}

// Or reports where a or b is true.
func Or[M Mask](a, b M) M {
	for i := range len(a) {
		a[i] = a[i] || b[i]
	}
	return a
}

// Any reports whether m holds a true.
func Any[M Mask](m M) bool {
	var none M
	return m != none
}

// All reports whether m holds no false.
func All[M Mask](m M) bool { return !Any(Not(m)) }
