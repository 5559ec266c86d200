//go:build !amd64

package fabric

func own(*byte, int)   {}
func fetch(*byte, int) {}
func relax()           {}

func copyPastCaches(dst, src []byte) { copy(dst, src) }
