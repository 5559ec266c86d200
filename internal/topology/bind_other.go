//go:build !linux

package topology

// Bind does nothing: only on Linux are ranks bound.
func (s Share) Bind() error { return nil }
