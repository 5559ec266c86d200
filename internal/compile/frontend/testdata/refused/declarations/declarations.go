package declarations

import "github.com/volley-hpc/volley"

//volley:kernal // want `unknown directive "//volley:kernal"; write //volley:kernel`
func misspelt(volley.Item) {}

// volley:kernel // want `no space after the slashes`
func spaced(volley.Item) {}

//volley:kernel width=8 // want `unknown option "width"`
func unknownKey(volley.Item) {}

//volley:kernel reduce= // want `bad value "" for reduce=`
func emptyValue(volley.Item) int { return 0 }

//volley:kernel reduce=sum reduce=min // want `reduce= is given twice`
func repeatedKey(volley.Item) int { return 0 }

//volley:kernel reduce=sum along=Y // want `bad value "Y" for along=`
func alongY(volley.Item) int { return 0 }

//volley:kernel along=X // want `along=X needs a reduction`
func alongAlone(volley.Item) {}

//volley:kernel group=128x128 // want `group=128x128 is too large: the limit is 4096 items`
func grouped(volley.Item) {}

//volley:kernel // want `misplaced directive`

func detached(volley.Item) {
	//volley:kernel // want `misplaced directive`
	_ = func(volley.Item) {}
}

//volley:kernel // want `misplaced directive`
type point struct{ x, y float32 }

//volley:kernel
//volley:kernel reduce=sum // want `two directives`
func twice(volley.Item) {}

//volley:kernel
func (point) method(volley.Item) {} // want `a method cannot be a kernel`

//volley:kernel
func noItem(x []int) {} // want `first parameter must be a volley.Item`

//volley:kernel
func pointerItem(*volley.Item) {} // want `first parameter must be a volley.Item`

//volley:kernel
func variadic(it volley.Item, x ...int) {} // want `cannot be variadic`

//volley:kernel
func bodiless(volley.Item) // want `needs a body`

//volley:kernel
func _(volley.Item) {} // want `needs a name`

//volley:kernel
func noReduce(volley.Item) int { return 0 } // want `returns a value but has no reduction`

//volley:kernel reduce=sum
func noResult(volley.Item) {} // want `reduce=sum needs a result`

//volley:kernel reduce=sum
func twoResults(volley.Item) (int, int) { return 0, 0 } // want `at most one value`

//volley:kernel reduce=product
func unknownReduce(volley.Item) int { return 0 } // want `unknown reduction product`

func addFloats(a, b float64) float64 { return a + b }

//volley:kernel reduce=addFloats
func wrongCombine(volley.Item) point { return point{} } // want `declare it as func addFloats\(a, b point\) point`

//volley:kernel reduce=sum
func sumOfBools(volley.Item) bool { return true } // want `cannot add the bools`

//volley:kernel reduce=argmin
func leastPoint(volley.Item) point { return point{} } // want `needs an integer or a float, not point`

//volley:kernel reduce=sum
func sumOfSlices(_ volley.Item, x []int) []int { return x } // want `cannot return \[\]int`

var log []int

func logging(a, b int) int { // want `logging combines results, so it cannot touch log`
	log[0] = a
	return a + b
}

//volley:kernel reduce=logging
func sideEffect(it volley.Item) int { return it.X }

var takenKernel int

//volley:kernel
func taken(volley.Item) {} // want `takenKernel, is already taken`

//volley:kernel
func untyped[T any](volley.Item) {} // want `needs its types`

//volley:kernel types=int
func notGeneric(volley.Item) {} // want `types= is for generic kernels`

//volley:kernel types=int
func twoTypes[A, B any](volley.Item) {} // want `only one type parameter`

//volley:kernel types=int,string
func unsatisfied[T ~int](volley.Item) {} // want `string does not satisfy ~int.*; remove it`

//volley:kernel types=flaot32
func unknownType[T any](volley.Item) {} // want `flaot32 in types= is not a type`

//volley:kernel types=int
func clash[T any](volley.Item) {}

//volley:kernel
func clashInt(volley.Item) {} // want `clashIntKernel, is already taken`

//volley:kernel
func parameters(
	_ volley.Item,
	m map[int]int, // want `cannot use maps`
	f func(), // want `cannot take a function`
	e error, // want `cannot use interfaces`
) {
}
