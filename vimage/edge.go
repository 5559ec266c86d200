package vimage

// An Edge says how an image continues beyond its bounds.
type Edge uint8

// The edges, each with what it makes of a row abc. Any other value acts as Clamp.
const (
	Clamp  Edge = iota // aaa|abc|ccc
	Repeat             // abc|abc|abc
	Mirror             // cba|abc|cba
	// Border surrounds the image with black, which is transparent if the format
	// has alpha and opaque otherwise.
	Border
)

// fold brings a coordinate within lo <= i < hi, where lo < hi.
func (e Edge) fold(i, lo, hi int) int {
	if e != Repeat && e != Mirror {
		return min(max(i, lo), hi-1)
	}
	if lo <= i && i < hi {
		return i
	}
	size := hi - lo
	period := size
	if e == Mirror {
		period = 2 * size
	}
	// Taking remainders first keeps the difference from overflowing.
	phase := (i%period - lo%period + 2*period) % period
	if phase >= size {
		phase = period - 1 - phase
	}
	return lo + phase
}
