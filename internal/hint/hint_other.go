//go:build !amd64

package hint

// Write does nothing here.
func Write(uintptr, int) {}

// Read does nothing here.
func Read(uintptr, int) {}

// Relax does nothing here.
func Relax() {}
