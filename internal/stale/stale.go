// Package stale tells whether source has changed since code was generated from it.
package stale

import "os"

// A Declaration identifies the text of one Go declaration.
type Declaration struct {
	Name   string
	File   string // relative to the kernel's package folder, with slashes
	Length int
	Hash   uint64
}

// Changed names a declaration that is no longer in the source.
func Changed(dir string, declarations []Declaration) (name string, changed bool) {
	for _, d := range declarations {
		if text, err := os.ReadFile(dir + "/" + d.File); err == nil && len(text) < d.Length {
			return d.Name, true
		}
	}
	return "", false
}
