package vec

// Swizzle returns the vector of v's elements at the given indexes, as in
// Swizzle[V3[uint8]](rgba, 2, 1, 0). It panics if an index is out of range, or
// unless there is one for each element of W.
func Swizzle[W Vector[T], V Vector[T], T Number](v V, indexes ...int) (w W) {
	if len(indexes) != len(w) {
		panic("vec: Swizzle needs one index for each element of its result")
	}
	for i := range len(w) {
		w[i] = v[indexes[i]]
	}
	return w
}

// Halved is the vector of T that is twice as long as H.
type Halved[T Number, H Vector[T]] interface {
	V4[T] | V8[T] | V16[T]
	Lo() H
}

// Join returns the vector whose halves are lo and hi, as in Join[V8[int32]](lo, hi).
func Join[W Halved[T, H], H Vector[T], T Number](lo, hi H) (w W) {
	for i := range len(lo) {
		w[i], w[len(lo)+i] = lo[i], hi[i]
	}
	return w
}

// Interleave returns the vector whose even and odd elements are those given.
func Interleave[W Halved[T, H], H Vector[T], T Number](even, odd H) (w W) {
	for i := range len(even) {
		w[2*i], w[2*i+1] = even[i], odd[i]
	}
	return w
}

// stepped returns v[first], v[first+step] and so on.
func stepped[H Vector[T], V Vector[T], T Number](v V, first, step int) (h H) {
	for i := range len(h) {
		h[i] = v[first+i*step]
	}
	return h
}

// Lo returns the first half.
func (v V4[T]) Lo() V2[T] { return stepped[V2[T]](v, 0, 1) }

// Hi returns the second half.
func (v V4[T]) Hi() V2[T] { return stepped[V2[T]](v, 2, 1) }

// Even returns the elements at even indexes.
func (v V4[T]) Even() V2[T] { return stepped[V2[T]](v, 0, 2) }

// Odd returns the elements at odd indexes.
func (v V4[T]) Odd() V2[T] { return stepped[V2[T]](v, 1, 2) }

// Lo returns the first half.
func (v V8[T]) Lo() V4[T] { return stepped[V4[T]](v, 0, 1) }

// Hi returns the second half.
func (v V8[T]) Hi() V4[T] { return stepped[V4[T]](v, 4, 1) }

// Even returns the elements at even indexes.
func (v V8[T]) Even() V4[T] { return stepped[V4[T]](v, 0, 2) }

// Odd returns the elements at odd indexes.
func (v V8[T]) Odd() V4[T] { return stepped[V4[T]](v, 1, 2) }

// Lo returns the first half.
func (v V16[T]) Lo() V8[T] { return stepped[V8[T]](v, 0, 1) }

// Hi returns the second half.
func (v V16[T]) Hi() V8[T] { return stepped[V8[T]](v, 8, 1) }

// Even returns the elements at even indexes.
func (v V16[T]) Even() V8[T] { return stepped[V8[T]](v, 0, 2) }

// Odd returns the elements at odd indexes.
func (v V16[T]) Odd() V8[T] { return stepped[V8[T]](v, 1, 2) }
