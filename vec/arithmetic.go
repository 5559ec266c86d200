package vec

import "github.com/volley-hpc/volley/vmath"

// These functions hold loops rather than call Zip, because Go does not inline the
// function that Zip is given, and they serve plain Go too.

// Add returns a + b.
func Add[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] += b[i]
	}
	return a
}

// Sub returns a - b.
func Sub[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] -= b[i]
	}
	return a
}

// Mul returns a * b, rounded: it never fuses with a later sum.
func Mul[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] = product(a[i], b[i])
	}
	return a
}

func product[T Number](x, y T) T {
	return T(x * y) //nolint:unconvert // it rounds, which stops Go from fusing
}

// Div returns a / b. An integer divisor of zero panics.
func Div[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] /= b[i]
	}
	return a
}

// MulAdd returns a*b + c, which a kernel rounds once and plain Go may round twice.
func MulAdd[V Vector[T], T Number](a, b, c V) V {
	for i := range len(a) {
		a[i] = a[i]*b[i] + c[i]
	}
	return a
}

// Neg returns -v.
func Neg[V Vector[T], T Number](v V) V {
	for i := range len(v) {
		v[i] = -v[i]
	}
	return v
}

// Min returns the lesser of each pair. A NaN wins, as with the built-in min.
func Min[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] = min(a[i], b[i])
	}
	return a
}

// Max returns the greater of each pair. A NaN wins, as with the built-in max.
func Max[V Vector[T], T Number](a, b V) V {
	for i := range len(a) {
		a[i] = max(a[i], b[i])
	}
	return a
}

// Scale returns v with each element multiplied by s, as by [Mul].
func Scale[V Vector[T], T Number](v V, s T) V { return Mul(v, Splat[V](s)) }

// Abs returns the magnitudes. The least value of a signed integer stays as it is.
func Abs[V Vector[T], T Number](v V) V {
	if unsigned := T(0)-1 > 0; unsigned {
		return v
	}
	return Max(v, Neg(v))
}

// Clamp returns v with each element brought within lo and hi. If lo > hi, hi wins.
func Clamp[V Vector[T], T Number](v V, lo, hi T) V {
	return Min(Max(v, Splat[V](lo)), Splat[V](hi))
}

// Mix returns a + (b-a)*t, which goes from a to b as t goes from 0 to 1.
func Mix[V Vector[T], T Float](a, b V, t T) V { return MulAdd(Sub(b, a), Splat[V](t), a) }

// Sum adds the elements, from the first to the last.
func Sum[V Vector[T], T Number](v V) T {
	sum := v[0]
	for i := 1; i < len(v); i++ {
		sum += v[i]
	}
	return sum
}

// Dot adds the products of the pairs, from the first to the last, as by [MulAdd].
func Dot[V Vector[T], T Number](a, b V) T {
	sum := product(a[0], b[0])
	for i := 1; i < len(a); i++ {
		sum += a[i] * b[i]
	}
	return sum
}

// Cross returns the cross product a × b.
func Cross[T Number](a, b V3[T]) V3[T] {
	minor := func(i, j int) T { return product(a[i], b[j]) - product(a[j], b[i]) }
	return V3[T]{minor(1, 2), minor(2, 0), minor(0, 1)}
}

// Length returns the square root of Dot(v, v), which overflows or underflows if that does.
func Length[V Vector[T], T Float](v V) T { return vmath.Sqrt(Dot(v, v)) }

// Distance returns the length of a - b.
func Distance[V Vector[T], T Float](a, b V) T { return Length(Sub(a, b)) }

// Normalize returns v over its length, or v itself if the length is zero.
func Normalize[V Vector[T], T Float](v V) V {
	length := Length(v)
	if length == 0 {
		length = 1
	}
	return Div(v, Splat[V](length))
}
