// Package launch has the name of a package that generated code imports.
package launch

type Scale float32

type hiddenInt int32

var Offset hiddenInt = 100

type Pair[T any] struct{ A, B T }
