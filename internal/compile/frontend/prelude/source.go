// Package prelude holds the parts of the language, and of packages math and
// math/bits, that are simplest to write in Go. The front end inlines them from
// their source. A function named MathF or BitsF stands in for math.F or bits.F.
//
// The code is lowered as a kernel's is, so a product that must not fuse with a
// sum is wrapped in a conversion.
package prelude

import "embed"

// Source holds the file that defines the functions.
//
//go:embed prelude.go
var Source embed.FS
