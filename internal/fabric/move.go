package fabric

import "time"

// Move copies a part of a message of the given size, to a slice that does not overlap it. From 1 MiB up, Go's copy writes past the caches.
// That is several times slower for a message that fits in them, and faster for one that does not.
func Move(dst, src []byte, size int) {
	const cached, piece = 4 << 20, 512 << 10
	for size <= cached && len(src) > piece {
		copy(dst, src[:piece])
		dst, src = dst[piece:], src[piece:]
	}
	copy(dst, src)
}

// A stager copies into shared memory that other cores have read. Where those share no cache with this one, taking
// each line back from them is five to ten times slower than any other copy. It notices that, and then writes past the caches.
type stager struct {
	slow    int // rises faster with a slow copy than it falls with a quick one, since only some readers may be distant
	distant int // copies until the next is timed
	least   int // that distant is set to
}

func (s *stager) copy(dst, src []byte) {
	const leastRate, threshold, highest = 12, 9, 24 // in bytes a nanosecond; the others are of slow
	switch {
	case len(src) < minFragment:
		copy(dst, src)
	case s.distant > 0:
		s.distant--
		copyPastCaches(dst, src)
	default:
		began := time.Since(epoch)
		copy(dst, src)
		if time.Since(epoch)-began < time.Duration(len(src)/leastRate) {
			s.slow = max(min(s.slow, threshold)-1, 0)
		} else if s.slow = min(s.slow+3, highest); s.slow >= threshold {
			s.distant = max(1<<(s.slow/3), s.least) // few at first, since cold memory is slow too
		}
	}
}
