// Package vec provides vectors of 2, 3, 4, 8 and 16 numbers, for kernels and for
// plain Go.
//
// A vector is an array, so it can be indexed, compared with ==, kept in slices and
// summed by reduce=sum. The functions work on each element as Go's operators do,
// unless they say otherwise, and infer their type arguments.
//
// These are values of one item. In a kernel they compile to the same code as
// separate variables, and Volley spreads items, not elements, over a CPU's lanes.
package vec

import "github.com/volley-hpc/volley/vmath"

// Number is the type of an element.
type Number = vmath.Number

// Float is the type of an element for the functions that need fractions.
type Float = vmath.Float

// The vectors. A V3 takes the room of three elements, with no padding.
type (
	V2[T Number]  [2]T
	V3[T Number]  [3]T
	V4[T Number]  [4]T
	V8[T Number]  [8]T
	V16[T Number] [16]T
)

// Vector is any vector of T. Go infers T from the vector.
type Vector[T Number] interface {
	V2[T] | V3[T] | V4[T] | V8[T] | V16[T]
	element(T)
}

// A Mask holds one truth value for each element of a vector.
type Mask interface {
	[2]bool | [3]bool | [4]bool | [8]bool | [16]bool
}

// Sized is the vector of T that is as long as M. Go infers M from the vector.
type Sized[T Number, M Mask] interface {
	Vector[T]
	mask(M)
}

// Go infers a type argument through methods but not through a union, so these
// methods exist for their signatures alone.

func (V2[T]) element(T)  {}
func (V3[T]) element(T)  {}
func (V4[T]) element(T)  {}
func (V8[T]) element(T)  {}
func (V16[T]) element(T) {}

func (V2[T]) mask([2]bool)   {}
func (V3[T]) mask([3]bool)   {}
func (V4[T]) mask([4]bool)   {}
func (V8[T]) mask([8]bool)   {}
func (V16[T]) mask([16]bool) {}

// Splat returns the vector whose every element is x.
func Splat[V Vector[T], T Number](x T) (v V) {
	for i := range len(v) {
		v[i] = x
	}
	return v
}

// Load returns the vector that starts at s[at]. It panics unless all of it is in s.
func Load[V Vector[T], T Number](s []T, at int) (v V) {
	for i := range len(v) {
		v[i] = s[at+i]
	}
	return v
}

// Store writes v to s, starting at s[at]. It panics unless all of it fits.
func Store[V Vector[T], T Number](s []T, at int, v V) {
	for i := range len(v) {
		s[at+i] = v[i]
	}
}

// Map returns the vector of f(v[i]).
func Map[V Vector[T], T Number](v V, f func(T) T) V {
	for i := range len(v) {
		v[i] = f(v[i])
	}
	return v
}

// Zip returns the vector of f(a[i], b[i]).
func Zip[V Vector[T], T Number](a, b V, f func(T, T) T) V {
	for i := range len(a) {
		a[i] = f(a[i], b[i])
	}
	return a
}
