package fabric

// Move copies a part of a message of the given size. From 1 MiB up, Go's copy writes past the caches.
// That is several times slower for a message that fits in them, and faster for one that does not.
func Move(dst, src []byte, size int) {
	const cached, piece = 4 << 20, 512 << 10
	for size <= cached && len(src) > piece {
		copy(dst, src[:piece])
		dst, src = dst[piece:], src[piece:]
	}
	copy(dst, src)
}
