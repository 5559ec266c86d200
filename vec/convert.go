package vec

import "github.com/volley-hpc/volley/vmath"

// Convert returns the vector of type W, which is as long as v, that Go's conversion
// of each element gives: Convert[V4[float32]](v). Integers wrap. A float beyond an
// integer's range saturates in a kernel, but in plain Go it depends on the CPU.
func Convert[W Sized[U, M], V Sized[T, M], U, T Number, M Mask](v V) (w W) {
	for i := range len(w) {
		w[i] = U(v[i])
	}
	return w
}

// Saturate converts between vectors of integers, as [vmath.Saturate] does.
func Saturate[W Sized[U, M], V Sized[T, M], U, T vmath.Integer, M Mask](v V) (w W) {
	for i := range len(w) {
		w[i] = vmath.Saturate[U](v[i])
	}
	return w
}

// ConvertRounded converts between any vectors of one length, and rounds and
// saturates as [vmath.Convert] does.
func ConvertRounded[W Sized[U, M], V Sized[T, M], U, T Number, M Mask](v V, mode vmath.Rounding) (w W) {
	for i := range len(w) {
		w[i] = vmath.Convert[U](v[i], mode)
	}
	return w
}
