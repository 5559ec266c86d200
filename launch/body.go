package launch

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
)

// A Body is a kernel's Go function, and the way that its results combine into an R.
type Body[A, R any] struct {
	body  body
	merge func(a, b R) R // two results; nil if there are none
}

// body is what the go device runs.
type body interface {
	itemType() reflect.Type       // of what an item returns, or nil
	reduction() *driver.Reduction // a new one, or nil
	entry(s source, lanes int) *driver.Entry
	groupEntry(s source, lanes int, g *groups) *driver.Entry
	// relayed returns a body whose items are really run by the relay's goroutines.
	relayed(r *relay) body
}

// An itemFunc runs one item.
type itemFunc[T any] func(it volley.Item, args unsafe.Pointer) T

// eraseItem relies on all pointers being passed alike.
func eraseItem[A, T any](item func(volley.Item, *A) T) itemFunc[T] {
	return *(*itemFunc[T])(unsafe.Pointer(&item))
}

// Each is the body of a kernel that returns nothing.
func Each[A any](item func(volley.Item, *A) None) Body[A, None] {
	return Body[A, None]{body: &goBody[None]{item: eraseItem(item)}}
}

// Reduce is the body of a kernel whose total is a T.
func Reduce[A, T any](item func(volley.Item, *A) T, combine func(a, b T) T) Body[A, T] {
	return Body[A, T]{newReducer[T, T](eraseItem(item), combine, nil), combine}
}

// Sum is Reduce for a total whose lanes start at zero, so that -0 + -0 is +0.
func Sum[A, T any](item func(volley.Item, *A) T, add func(a, b T) T) Body[A, T] {
	b := newReducer[T, T](eraseItem(item), add, nil)
	b.fromZero = true
	return Body[A, T]{b, add}
}

// Optional is the total of a reduction by the user's function, which has no known identity.
type Optional[T any] struct {
	Value T
	Valid bool
}

// ReduceFunc is the body of a kernel whose total is an [Optional].
func ReduceFunc[A, T any](item func(volley.Item, *A) T, combine func(a, b T) T) Body[A, T] {
	erased := eraseItem(item)
	return Body[A, T]{newReducer[T](
		func(it volley.Item, args unsafe.Pointer) Optional[T] { return Optional[T]{erased(it, args), true} },
		func(a, b Optional[T]) Optional[T] { return Optional[T]{combine(a.Value, b.Value), true} },
		func(total *Optional[T], result *T, _ *driver.Launch) { *result = total.Value },
	), combine}
}

// Ranked is the total of argmin and argmax. Rank numbers a range's items from 0, X fastest.
type Ranked[T any] struct {
	Value T
	Rank  int64
}

// InRow returns the result of a launch whose range is one row from the origin.
func (r *Ranked[T]) InRow() volley.Best[T] {
	return volley.Best[T]{Value: r.Value, At: volley.Index{X: int(r.Rank)}}
}

func (r *Ranked[T]) locate(best *volley.Best[T], l *driver.Launch) {
	width, height := int64(l.Size[0]), int64(l.Size[1])
	row := r.Rank / width
	*best = volley.Best[T]{Value: r.Value, At: volley.Index{
		X: l.Origin[0] + int(r.Rank%width),
		Y: l.Origin[1] + int(row%height),
		Z: l.Origin[2] + int(row/height),
	}}
}

// ArgMin is the body of a reduce=argmin kernel.
func ArgMin[A any, T ordered](item func(volley.Item, *A) T) Body[A, volley.Best[T]] {
	return rankedBody(item, func(a, b Ranked[T]) Ranked[T] { return winner(a, b, a.Value < b.Value, b.Value < a.Value) })
}

// ArgMax is the body of a reduce=argmax kernel.
func ArgMax[A any, T ordered](item func(volley.Item, *A) T) Body[A, volley.Best[T]] {
	return rankedBody(item, func(a, b Ranked[T]) Ranked[T] { return winner(a, b, a.Value > b.Value, b.Value > a.Value) })
}

func rankedBody[A any, T ordered](item func(volley.Item, *A) T, combine func(a, b Ranked[T]) Ranked[T]) Body[A, volley.Best[T]] {
	return Body[A, volley.Best[T]]{newRanker(eraseItem(item), combine), func(a, b volley.Best[T]) volley.Best[T] {
		if cmp.Or(cmp.Compare(b.At.Z, a.At.Z), cmp.Compare(b.At.Y, a.At.Y), cmp.Compare(b.At.X, a.At.X)) < 0 {
			a, b = b, a
		}
		if combine(Ranked[T]{a.Value, 0}, Ranked[T]{b.Value, 1}).Rank == 0 {
			return a
		}
		return b
	}}
}

// winner prefers a NaN to any number, and the lower rank in a tie.
func winner[T ordered](a, b Ranked[T], aBetter, bBetter bool) Ranked[T] {
	if aNaN, bNaN := isNaN(a.Value), isNaN(b.Value); aNaN || bNaN {
		aBetter, bBetter = !bNaN, !aNaN
	}
	if bBetter || !aBetter && b.Rank < a.Rank {
		return b
	}
	return a
}

func isNaN[T ordered](v T) bool { return v != v }

func newRanker[T ordered](item itemFunc[T], combine func(a, b Ranked[T]) Ranked[T]) body {
	b := newReducer[T](
		func(it volley.Item, args unsafe.Pointer) Ranked[T] { return Ranked[T]{Value: item(it, args)} },
		combine, (*Ranked[T]).locate)
	b.rank = func(total Ranked[T], rank int64) Ranked[T] { return Ranked[T]{total.Value, rank} }
	return b
}

// newReducer makes the body of a kernel that returns a T, from which come totals
// of type U and a result of type R. convert is nil if U is R.
func newReducer[T, R, U any](item itemFunc[U], combine func(a, b U) U, convert func(*U, *R, *driver.Launch)) *goBody[U] {
	b := &goBody[U]{item: item, combine: combine, returns: reflect.TypeFor[T]()}
	b.totals = driver.Reduction{TotalSize: unsafe.Sizeof(*new(U)), ResultSize: unsafe.Sizeof(*new(R))}
	if convert != nil {
		b.totals.Convert = func(result, total unsafe.Pointer, l *driver.Launch) { convert((*U)(total), (*R)(result), l) }
	}
	return b
}
