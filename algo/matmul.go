package algo

import (
	"cmp"
	"context"

	"github.com/volley-hpc/volley"
)

// MatMul sets c, of m rows by n, to the product of a, m by k, and b, k by n. All are stored row after row.
//
// Each element is a sum of fused products in order of k, as a kernel with three plain loops gives it.
// If n is 1, it is a sum in the tree of [Sum].
func MatMul[T Float](ctx context.Context, c, a, b []T, m, n, k int, options ...Option) error {
	return matMul(onSlices(ctx, options), ofSlice(c), ofSlice(a), ofSlice(b), m, n, k)
}

// MatMulArray is [MatMul] on arrays.
func MatMulArray[T Float](ctx context.Context, c, a, b *volley.Array[T], m, n, k int, options ...Option) error {
	return matMul(onArrays(ctx, options), ofArray(c), ofArray(a), ofArray(b), m, n, k)
}

// A stretch is so many terms of each sum. A row of a has k elements, and one of b or c has n.
type stretch struct{ terms, n, k int }

func addTerms[T Float](sum T, it volley.Item, s stretch, a, b []T) T {
	for i := range s.terms {
		sum += a[it.Y*s.k+i] * b[i*s.n+it.X]
	}
	return sum
}

// multiply has an item for each element of c. The compiler blocks it for the registers, and packs b.
//
//volley:kernel types=float32,float64
func multiply[T Float](it volley.Item, s stretch, c, a, b []T) {
	c[it.Y*s.n+it.X] = addTerms(0, it, s, a, b)
}

func multiplyStep(k kind) step3[stretch] {
	return steps3[stretch]{real32: step3Of(multiplyFloat32Kernel), real64: step3Of(multiplyFloat64Kernel)}[k]
}

// multiplyOn continues the sums in c. It is apart from multiply, which is faster for not reading c.
//
//volley:kernel types=float32,float64
func multiplyOn[T Float](it volley.Item, s stretch, c, a, b []T) {
	c[it.Y*s.n+it.X] = addTerms(c[it.Y*s.n+it.X], it, s, a, b)
}

func multiplyOnStep(k kind) step3[stretch] {
	return steps3[stretch]{real32: step3Of(multiplyOnFloat32Kernel), real64: step3Of(multiplyOnFloat64Kernel)}[k]
}

//volley:kernel reduce=sum along=X types=float32,float64
func multiplyVector[T Float](it volley.Item, _ none, a, b []T) T { return a[inRows(it)] * b[it.X] }

func multiplyVectorStep(k kind) step3[none] {
	return steps3[none]{real32: step3Of(multiplyVectorFloat32Kernel), real64: step3Of(multiplyVectorFloat64Kernel)}[k]
}

func matMul[T Float](r run, c, a, b buffer[T], m, n, k int) (err error) {
	defer named("MatMul", &err)
	err = cmp.Or(r.admit(writes(c), reads(a), reads(b)),
		checkMatrix("a", a.len(), m, k), checkMatrix("b", b.len(), k, n), checkMatrix("c", c.len(), m, n),
		checkApart("c", c, "a", a), checkApart("c", c, "b", b))
	switch {
	case err != nil || c.len() == 0:
		return err
	case k == 0:
		return c.clear(r)
	case n == 1:
		return multiplyVectorStep(kindOf[T]()).launch(r, volley.Over(k, m), none{}, a.operand(), b.operand(), c.operand())
	}
	terms := termsAtOnce(m, n, k)
	if terms < k && !r.onHost() {
		terms = k
	}
	for first := 0; first < k && err == nil; first += terms {
		add := multiplyStep(kindOf[T]())
		if first > 0 {
			add = multiplyOnStep(kindOf[T]())
		}
		a, b := a.slice(first, a.len()), b.slice(first*n, b.len())
		err = add.launch(r, volley.Over(n, m), stretch{min(terms, k-first), n, k}, c.operand(), a.operand(), b.operand())
	}
	return err
}

// termsAtOnce returns how many rows of b one launch should walk down on a CPU.
func termsAtOnce(m, n, k int) int {
	switch {
	case m < 6 && n >= 2048: // b is hardly reused, so it is best read in the order in which it lies
		return 32
	case k > 4096 && n > 64: // a longer column is not packed
		return 1024
	}
	return k
}
