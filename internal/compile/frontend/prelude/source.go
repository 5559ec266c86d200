// Package prelude holds the parts of the language, and of the standard
// library, that are simplest to write in Go. The front end inlines them from
// their source. A function named like MathF stands in for math.F.
//
// The code is lowered as a kernel's is, so a product that must not fuse with a
// sum is wrapped in a conversion. But its indexes and slices are not checked.
package prelude

import "embed"

// Source holds the files that define the functions.
//
//go:embed prelude.go search.go
var Source embed.FS
