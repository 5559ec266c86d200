// Package kernels calls every function of package vec from a kernel.
package kernels

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vmath"
)

// general holds what every type of vector can do.
type general[V any] [8]V

func computeGeneral[V vec.Sized[T, M], T vec.Number, M vec.Mask](a, b V) general[V] {
	less, equal := vec.Less(a, b), vec.Equal(a, b)
	one := vec.Splat[V](1)
	var facts V
	facts[0], facts[1] = vec.Sum(a), vec.Dot(a, b)
	if vec.Any(equal) != vec.All(vec.LessEqual(a, b)) {
		facts = vec.Neg(facts)
	}
	return general[V]{
		facts,
		vec.Add(vec.Mul(a, b), vec.Abs(a)),
		vec.Div(a, vec.Select(vec.Equal(b, vec.Splat[V](0)), one, b)),
		vec.MulAdd(a, b, vec.Scale(b, 3)),
		vec.Sub(vec.Max(a, b), vec.Min(a, one)),
		vec.Clamp(a, 2, 9),
		vec.Select(vec.Or(equal, vec.And(less, vec.Not(vec.Less(a, one)))), a, one),
		vec.Zip(vec.Map(a, func(x T) T { return x / 4 }), b, func(x, y T) T { return x - y }),
	}
}

//volley:kernel types=uint64,float64
func two[T vec.Number](it volley.Item, a, b []vec.V2[T], out []general[vec.V2[T]]) {
	out[it.X] = computeGeneral(a[it.X], b[it.X])
}

//volley:kernel
func three(it volley.Item, a, b []vec.V3[int32], out []general[vec.V3[int32]]) {
	out[it.X] = computeGeneral(a[it.X], b[it.X])
}

//volley:kernel
func four(it volley.Item, a, b []vec.V4[uint8], out []general[vec.V4[uint8]]) {
	out[it.X] = computeGeneral(a[it.X], b[it.X])
}

//volley:kernel
func eight(it volley.Item, a, b []vec.V8[int16], out []general[vec.V8[int16]]) {
	out[it.X] = computeGeneral(a[it.X], b[it.X])
}

//volley:kernel
func sixteen(it volley.Item, a, b []vec.V16[float32], out []general[vec.V16[float32]]) {
	out[it.X] = computeGeneral(a[it.X], b[it.X])
}

//volley:kernel types=float32,float64
func geometry[T vec.Float](it volley.Item, a, b []vec.V3[T], out [][4]vec.V3[T]) {
	p, q := a[it.X], b[it.X]
	out[it.X] = [4]vec.V3[T]{vec.Cross(p, q), vec.Normalize(p), vec.Mix(p, q, 0.25), {vec.Length(p), vec.Distance(p, q)}}
}

//volley:kernel
func shuffle(it volley.Item, a, b []vec.V16[uint16], out []vec.V16[uint16]) {
	v, at := a[it.X], b[it.X]
	chosen := vec.Swizzle[vec.V4[uint16]](v, int(at[0]%16), 15, int(at[1]%16), 0)
	quarter := vec.Join[vec.V4[uint16]](v.Hi().Odd().Lo(), v.Lo().Even().Odd())
	out[it.X] = vec.Interleave[vec.V16[uint16]](vec.Join[vec.V8[uint16]](chosen, quarter), vec.Sub(v.Odd(), v.Even()))
}

type converted struct {
	wrapped, saturated, nearest vec.V4[uint8]
	down                        vec.V4[int64]
	floats                      vec.V4[float64]
	narrowed                    vec.V4[float32]
}

//volley:kernel
func convert(it volley.Item, a []vec.V4[float32], b []vec.V4[int32], out []converted) {
	v := vec.Scale(a[it.X], 10.25)
	out[it.X] = converted{
		wrapped:   vec.Convert[vec.V4[uint8]](b[it.X]),
		saturated: vec.Saturate[vec.V4[uint8]](vec.Scale(b[it.X], 20)),
		nearest:   vec.ConvertRounded[vec.V4[uint8]](v, vmath.ToNearestEven),
		down:      vec.ConvertRounded[vec.V4[int64]](v, vmath.ToNegativeInf),
		floats:    vec.Convert[vec.V4[float64]](b[it.X]),
		narrowed:  vec.ConvertRounded[vec.V4[float32]](vec.Scale(vec.Convert[vec.V4[float64]](v), 0.1), vmath.ToZero),
	}
}

//volley:kernel reduce=sum
func packed(it volley.Item, src, dst []float32) vec.V3[float32] {
	v := vec.Load[vec.V3[float32]](src, 3*it.X)
	vec.Store(dst, 3*it.X, vec.Swizzle[vec.V3[float32]](v, 2, 0, 1))
	return v
}

//volley:kernel
func deposit(it volley.Item, v, sums []vec.V3[float32]) {
	cell := int(vmath.Abs(v[it.X][0])) % len(sums)
	sums[cell] = vec.Add(sums[cell], v[it.X])
}
