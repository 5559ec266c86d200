package fabric

// streamLines copies one or more whole cache lines with non-temporal stores. dst starts a line.
//
//go:noescape
func streamLines(dst, src *byte, size int)

// copyPastCaches is copy, but neither fetches the lines that it fills nor leaves them in a cache.
func copyPastCaches(dst, src []byte) {
	const line = 64
	head := copy(dst[:min(int(-addressOf(dst)%line), len(dst))], src)
	body := (min(len(dst), len(src)) - head) &^ (line - 1)
	if body > 0 {
		streamLines(&dst[head], &src[head], body)
	}
	copy(dst[head+body:], src[head+body:])
}
