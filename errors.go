package volley

import (
	"errors"
	"fmt"
)

// ErrOverlap is wrapped by the error of a launch in which one item may write
// what another reads or writes through a different argument. No item has run.
var ErrOverlap = errors.New("arguments overlap")

// A Fault ends a launch in which an item did what would panic in Go. What the
// kernel wrote is then unspecified.
type Fault struct {
	Kernel string
	// File is the import path of the package that holds the faulting line, a
	// slash, and the file's base name.
	File    string
	Line    int
	Item    Index
	Message string // Go's own, such as "runtime error: integer divide by zero", or the value given to panic
}

func (f *Fault) Error() string {
	return fmt.Sprintf("volley: kernel %s: %s:%d: item %s: %s", f.Kernel, f.File, f.Line, f.Item.text(), f.Message)
}
