//go:build !amd64

package cpu

// relax is a hint that only amd64 takes.
func relax() {}
