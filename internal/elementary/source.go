// Package elementary holds the algorithms of package vmath, in kernel Go. The
// compiler carries this source within it, and an exported function here stands in
// for the one of that name in package math, whose special cases it has.
//
// The algorithms are generic, with polynomials and limits for each type. They
// give the same bits compiled by Volley and by Go for any CPU, so they never leave
// fusion to either: a product that a sum may use is part of an [FMA] or is passed
// to unfused, as is the argument of a function short enough for Go to inline. Nor
// do they convert floats to integers.
//
// Every lane of a vector pays for every branch that any lane takes, so most
// cases are chosen by selection. A costly rare case replaces the common result
// within "if rarely(...)".
package elementary

import "embed"

//go:generate go run ./fit

// Source holds the files that define the functions.
//
//go:embed basic.go bits.go coefficients.go erf.go exp.go hyperbolic.go inverse.go log.go pair.go pow.go root.go trig.go
var Source embed.FS
