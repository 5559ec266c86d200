package volley

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/internal/abi"
)

// MaxIndex bounds a range: no size, and no item's X, Y or Z, is further from zero.
// The gap to the largest int lets vector code look past a range's end.
const MaxIndex = math.MaxInt - 1<<16

// A Range is the box of items that a launch runs. Make one with [Over]. A range
// that makes no sense is not refused until it is launched; see [Range.Err].
type Range struct {
	size, origin Index
	device       Device
	axes         uint8 // how many sizes were given, or 0 for too many
	badOrigin    bool
}

// Over returns a range of one to three sizes, X first. X is the axis that is
// contiguous in memory.
func Over(size ...int) (r Range) {
	r.size.X, r.size.Y, r.size.Z = 1, 1, 1
	r.axes = r.size.set(size)
	return r
}

// From returns the range with its first item at the given X, Y and Z, which may
// be negative. Those left out are 0.
func (r Range) From(origin ...int) Range {
	r.origin = Index{}
	r.badOrigin = r.origin.set(origin) == 0
	return r
}

// On returns the range, to be run on d instead of the default device.
func (r Range) On(d Device) Range {
	r.device = d
	return r
}

// Item returns the range's item with the given X, Y and Z, for tests that call a
// kernel directly. Those left out are the origin's. It panics if there are more than three.
func (r Range) Item(at ...int) Item {
	if len(at) > 3 {
		panic("volley: Range.Item takes at most three coordinates")
	}
	var member *abi.Member
	if r.origin != (Index{}) {
		member = &abi.Member{Origin: [3]int{r.origin.X, r.origin.Y, r.origin.Z}}
	}
	r.origin.set(at)
	return Item{X: r.origin.X, Y: r.origin.Y, Z: r.origin.Z, size: r.size, member: member}
}

// Size returns the range's sizes. An axis that it lacks has size 1.
func (r Range) Size() Index { return r.size }

// Origin returns the place of the range's first item.
func (r Range) Origin() Index { return r.origin }

// Unpack is for package launch, which cannot afford to copy a range once for each
// of its parts. It returns the range's device, or the default, and [Range.Err].
func (r *Range) Unpack(size, origin *[3]int) (Device, error) {
	size[0], size[1], size[2] = r.size.X, r.size.Y, r.size.Z
	origin[0], origin[1], origin[2] = r.origin.X, r.origin.Y, r.origin.Z
	if r.device == nil {
		return Default(), r.check()
	}
	return r.device, r.check()
}

// Err returns the error that launching the range would give, or nil if it is sound.
func (r Range) Err() error { return r.check() }

func (r *Range) check() error {
	switch {
	case r.axes == 0:
		return errors.New("a range needs one to three sizes, given to volley.Over")
	case r.badOrigin:
		return errors.New("a range's origin needs one to three coordinates")
	case r.size.X|r.size.Y|r.size.Z < 0:
		return fmt.Errorf("range %s has a negative size", r.sizes())
	case !fits(r.origin.X, r.size.X) || !fits(r.origin.Y, r.size.Y) || !fits(r.origin.Z, r.size.Z):
		return fmt.Errorf("range %s from %s overflows: sizes and coordinates must be within ±%d",
			r.sizes(), r.origin.text(), MaxIndex)
	}
	rowsHigh, rows := bits.Mul64(uint64(r.size.Y), uint64(r.size.Z))
	itemsHigh, items := bits.Mul64(uint64(r.size.X), rows)
	if rowsHigh|itemsHigh != 0 || rows > MaxIndex || items > math.MaxInt64 {
		return fmt.Errorf("range %s overflows: it has too many items", r.sizes())
	}
	return nil
}

func fits(origin, size int) bool {
	return size <= MaxIndex && origin >= -MaxIndex && origin <= MaxIndex-size
}

func (r *Range) sizes() string {
	text := fmt.Sprint(r.size.X)
	for _, size := range []int{r.size.Y, r.size.Z}[:r.axes-1] {
		text += fmt.Sprint(" by ", size)
	}
	return text
}
