package fabric

// own has this core fetch some cache lines for writing, without waiting for them.
//
//go:noescape
func own(first *byte, size int)

// fetch is own for reading.
//
//go:noescape
func fetch(first *byte, size int)

// relax tells the core that it is in a busy poll.
func relax()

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
