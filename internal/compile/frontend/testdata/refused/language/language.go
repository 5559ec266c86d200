package language

import (
	"fmt"
	"unsafe"

	"github.com/volley-hpc/volley"
)

type shape interface{ area() int }

type square struct{ side int }

func (s square) area() int { return s.side * s.side }

//volley:kernel
func heap(it volley.Item, x []int, text string, bytes []byte) {
	s := make([]int, 4)             // want `cannot allocate, as make does; declare an array`
	s = append(s, 1)                // want `cannot allocate, as append`
	p := new(int)                   // want `cannot allocate, as new`
	text += "!"                     // want `joining strings needs an allocation`
	text = string(bytes)            // want `converting \[\]byte to string needs an allocation`
	bytes = []byte(text)            // want `converting string to \[\]byte`
	text = string('a' + rune(it.X)) // want `converting rune to string`
	x[0] = s[0] + *p
}

//volley:kernel
func scheduler(it volley.Item, x []int) {
	go func() {}()     // want `cannot start goroutines`
	defer func() {}()  // want `cannot use defer`
	var c chan int     // want `cannot use channels \(chan int\)`
	c <- 1             // want `cannot use channels`
	x[0] = <-c         // want `cannot use channels`
	v, ok := <-c       // want `cannot use maps, channels or type assertions`
	for w := range c { // want `cannot use channels`
		x[w] = v
	}
	close(c) // want `cannot use close`
	if ok {
		select {} // want `cannot use channels`
	}
}

var counts map[int]int

//volley:kernel
func maps(it volley.Item, x []int) {
	m := map[int]int{1: 2} // want `cannot use maps \(map\[int\]int\); index a slice`
	m[1]++                 // want `cannot use maps`
	x[0] = counts[it.X]    // want `cannot use maps`
	x[1] = len(m)          // want `cannot use maps`
	delete(m, 1)           // want `cannot use delete`
	clear(m)               // want `cannot use maps`
	_, ok := m[2]          // want `cannot use maps`
	if ok && m != nil {    // want `cannot use maps`
		x[2] = 1
	}
}

func measure(s shape) int { // want `cannot use interfaces \(shape\)`
	return s.area() // want `cannot use interfaces \(shape\)`
}

func check(n int) (int, error) { // want `cannot use interfaces \(error\)`
	return n, nil // want `cannot use interfaces \(error\)`
}

type holder struct {
	n     int
	extra any
	shape
}

//volley:kernel
func interfaces(it volley.Item, h holder, x []int) {
	var s shape = square{2}  // want `cannot use interfaces \(shape\); use a concrete type or a type parameter`
	x[0] = measure(square{}) // want `cannot use interfaces`
	x[1] = s.(square).side   // want `cannot use type assertions`
	switch s.(type) {        // want `cannot use type switches`
	}
	x[2], _ = check(h.n)
	if h == (holder{extra: nil}) { // want `cannot use interfaces \(any\)`
		h.extra = 1 // want `cannot use interfaces`
	}
	if x[0] == h.extra { // want `cannot use interfaces`
		_ = recover() // want `cannot use interfaces`
	}
	_ = unsafe.Pointer(&x[0]) // want `cannot use values of type unsafe.Pointer`
	println(x[0])             // want `cannot print`
	panic(x)                  // want `cannot build this panic's message; use a constant string`
}

//volley:kernel
func messages(it volley.Item, text string, f float32) {
	switch it.X {
	case 0:
		panic(text) // want `cannot build this panic's message`
	case 1:
		panic(fmt.Sprintf("%d %d %d", it.X, it.Y, it.Z)) // want `cannot build this panic's message`
	case 2:
		panic(fmt.Sprintf("%x", it.X)) // want `cannot build this panic's message`
	case 3:
		panic(fmt.Errorf("%v", f)) // want `cannot build this panic's message`
	}
}

func even(n int) bool { return n == 0 || odd(n-1) }

func odd(n int) bool {
	return n != 0 && even(n-1) // want `^even is recursive.*write a loop instead \(called from even at language.go:\d+, from recursion at language.go:\d+\)$`
}

func assembly(n int) int

//volley:kernel
func recursion(it volley.Item, x []bool) {
	x[0] = even(it.X)
	var count func(int) int
	count = func(n int) int {
		if n == 0 {
			return 0
		}
		return count(n-1) + 1 // want `a function literal is recursive`
	}
	x[1] = count(3) > assembly(1) // want `assembly has no Go body`
}

var (
	total int
	table [100]int
	hook  = func() {}
)

type settings struct {
	count int
	data  []int
	next  *settings
}

func (s *settings) bump() {
	s.count++ // want `cannot write through the pointer s.*called from writes`
}

//volley:kernel
func writes(it volley.Item, s *settings, rows [][]int, x, y []int) {
	total++         // want `cannot write the package variable total`
	table[it.X] = 1 // want `cannot write the package variable table`
	s.bump()
	s.data = s.data[1:]      // want `cannot write through the pointer s`
	s.data[0] = s.next.count // want `cannot use s.next, whose target is known only at run time`
	hook()                   // want `cannot use hook`
	x[0] = rows[it.X][0]     // want `only numbers and bools in the elements of rows, not a \[\]int; flatten`
	if s.data == nil {       // want `cannot tell whether s.data is nil; compare its length`
		x[1] = len(rows)
	}
	if &x[0] == &y[0] { // want `cannot compare pointers into different arguments`
		x[2] = 1
	}
}

//volley:kernel
func escapes(it volley.Item, x []int) {
	var last *int
	var later func() int
	for i := range 3 {
		v := i
		last = &v                       // want `a reference to v outlives the loop iteration`
		later = func() int { return v } // want `a reference to a function outlives`
	}
	for i, p := 0, last; i < 3; i++ {
		x[i] = *p + later()
		p = &i // want `a reference to i outlives`
	}
}

//volley:kernel
func large(it volley.Item, x []float32) {
	var scratch [1 << 40]float32
	scratch[it.Y] = 1 // want `scratch does not fit in private memory: the limit is 64 KiB`
	x[0] = scratch[it.X]
}

//volley:kernel
func manySlices(it volley.Item, x []float32) {
	var all [300][]float32 // want `is too large for a variable: the limit is 1024 numbers`
	all[it.X] = x
}

//volley:kernel group=8
func largeTile(it volley.Item, tile volley.Local[[1 << 30]float32]) {} // want `tile does not fit in local memory: the limit is 1024 KiB`

//volley:kernel group=8
func localSlice(it volley.Item, rows volley.Local[[]int]) {} // want `local memory holds only numbers and bools`

//volley:kernel
func ungrouped(it volley.Item, tile volley.Local[int]) { // want `local memory needs a work-group`
	it.Barrier() // want `a barrier needs a work-group`
}

//volley:kernel
func largeField(it volley.Item, p *struct{ table [500]int }) {
	p.table[it.X] = 1 // want `cannot write through the pointer p`
}

type labelled struct {
	label string
	marks []int
	next  *int
}

//volley:kernel
func references(it volley.Item, all []labelled, x []int) {
	a, b := all[0], all[1]
	x[0] = int(a.label[0])  // want `cannot use a reference in an element of all`
	a.marks[0] = 1          // want `cannot use a reference in an element of all`
	x[1] = *a.next          // want `cannot use a reference in an element of all`
	if a.label == b.label { // want `cannot use a reference in an element of all`
		all[2] = a // want `only numbers and bools in the elements of all`
	}
	if a.next == b.next { // want `cannot compare pointers`
		return
	}
}

const broken = missing + 1 // want `undefined: missing`

func helper() int {
	return "one" // want `cannot use "one"`
}

func usesBroken() int { return broken }

//volley:kernel
func typeErrors(it volley.Item, x []int) {
	x[0] = helper() + usesBroken()
	go helper() // want `cannot start goroutines`
}

//volley:kernel
func ownTypeError(it volley.Item, x []int) {
	x[0] = it.W // want `it.W undefined`
}

func unknownResult() result { return 0 } // want `undefined: result`

var unknownElements = []element{} // want `undefined: element`

//volley:kernel
func untypedCall(it volley.Item, x []int) {
	x[0] = int(unknownResult()) + int(unknownElements[0])
}

//volley:kernel
func oddCorners(it volley.Item, x []int) {
	f := shape.area     // want `cannot use interfaces`
	g := (*square).area // want `needs a wrapper; write a function literal`
	p := &[]int{1}      // want `address of a slice literal`
	h := holder{}.area  // want `cannot use interfaces`
	x[0] = g(&square{}) + (*p)[0] + h()
	x[1] = f(nil)                      // want `cannot use interfaces`
	x[2] = len(unsafe.Slice(&x[0], 1)) // want `cannot use unsafe.Slice`
}

func unreached() { notYetGenerated.Run() }
