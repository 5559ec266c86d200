//go:build !amd64

package fabric

func copyPastCaches(dst, src []byte) { copy(dst, src) }
