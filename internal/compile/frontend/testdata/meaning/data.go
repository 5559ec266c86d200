package meaning

import (
	"encoding/binary"
	"image"
	"image/color"
	. "math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/compile/frontend/testdata/meaning/other"
)

type vector struct{ x, y int32 }

func (v vector) plus(w vector) vector { return vector{v.x + w.x, v.y + w.y} }

func (v *vector) scale(by int32) { v.x, v.y = v.x*by, v.y*by }

type particle struct {
	alive bool
	vector
	tags [3]uint16
	mass float64
	none struct{}
}

//volley:kernel
func structs(it volley.Item, p particle, k int, all []particle, tests *[2]bool) {
	q := p
	q.vector = q.plus(vector{y: 2})
	q.scale(3)
	q.tags[k%3]++
	all[it.X].scale(p.x)
	all[it.X].tags[k] += p.tags[1]
	all[7].alive = !all[8].alive
	all[9], all[10] = q, all[9]
	for i, other := range all[:3] {
		all[i+11] = particle{mass: other.mass, tags: [...]uint16{2: 5, 0: other.tags[2]}}
	}
	copy(all[14].tags[1:], q.tags[:])
	tests[0], tests[1] = all[it.X] == all[it.Y], p.tags != q.tags
}

func identity() (m [3][3]int16) {
	for i := range m {
		m[i][i] = 1
	}
	return m
}

//volley:kernel
func arrays(_ volley.Item, i, j uint8, table [5]int16, rows [][3]int16, out []int16) {
	m := identity()
	m[i%3][j] += table[i]
	m[j%3] = rows[i]
	before := m
	for r, row := range m {
		m[(r+1)%3][0] = 50
		out[r] = row[0] + row[1] + row[2]
	}
	for r, row := range &m {
		m[2][1]++
		out[r+3] = row[1]
	}
	out[6], out[7] = before[j%3][i%3], identity()[i%3][j%3]
	rows[0] = [3]int16(out[j:])
	(*[2]int16)(table[i:])[1] = 77
	out[8] = table[3] + []int16{4, 5, 6, 7, 8}[j]
}

//volley:kernel
func slicing(it volley.Item, low, high, limit int, text string, x []int32, out *[3]int) {
	var private [6]int32
	var s []int32
	switch it.X {
	case 0:
		s = x[low:high]
	case 1:
		s = x[low:high:limit]
	case 2:
		s = x[low:][:high]
	case 3:
		s = private[low:high:limit]
	case 4:
		s = private[:high][uint(low):]
	case 5:
		out[2] = len(text[low:high])
	}
	for i := range s {
		s[i] += int32(i + 1)
	}
	out[0], out[1] = len(s), cap(s)
	for _, v := range private {
		out[2] = out[2]*7 + int(v)
	}
}

//volley:kernel
func chosenBuffers(it volley.Item, a, b, c []uint32) {
	var private [8]uint32
	d := private[:]
	for range it.X {
		a[it.Y] += b[it.Z] + 1
		a, b, c, d = b[1:], c, d, a
	}
	pair := [2][]uint32{a, b}
	pair[it.Y&1][0] = private[it.Z]
}

//volley:kernel
func nilSlices(it volley.Item, x, y []int8, out *[3]bool) {
	var s []int8
	out[0] = s == nil
	switch it.X {
	case 0:
		s = x[:0]
	case 1:
		s = y
	case 2:
		s = []int8{}
	}
	out[1], out[2] = nil != s, x == nil
}

//volley:kernel
func copies(it volley.Item, i, j uint8, text string, x, y []byte) {
	var private [5]byte
	y[0] = byte(copy(x[i:], x[j:]))
	copy(private[1:], text)
	copy(private[it.Z:], private[1:])
	copy(y[1:], private[:])
	clear(x[it.X : it.X+2])
}

type link struct {
	value int
	next  *link
}

func newLink(value int, next *link) *link { return &link{value, next} }

//volley:kernel
func pointers(it volley.Item, k int, x []int, out *[6]int) {
	a, b := 1, [3]int{2, 3, 4}
	var p *int
	switch it.X {
	case 0, 1:
		p = &a
	case 2, 3:
		p = &b[k]
	case 4, 5:
		p = &x[k]
	}
	indirect := &p
	**indirect += 10
	for l := newLink(1, newLink(*p, &link{value: 3})); l != nil; l = l.next {
		out[0] = out[0]*100 + l.value
	}
	out[1], out[2] = a, b[0]+b[1]*b[2]
	if p == &a || p == &b[1] {
		out[3] = 1
	}
}

type counter struct{ n int }

func (c *counter) add(by int) int { c.n += by; return c.n }

func (c counter) doubled(int) int { return c.n * 2 }

func apply(f func(int) int, v int) int { return f(v) }

func adder(total int) func(int) int {
	return func(v int) int { total += v; return total }
}

func negate(v int) int { return -v }

func sum(values ...int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}

//volley:kernel
func functions(it volley.Item, a int, x []int, out *[6]int) {
	c := counter{a}
	var f func(int) int
	switch it.X {
	case 0:
		f = negate
	case 1:
		f = c.add
	case 2:
		f = c.doubled
	case 3:
		f = adder(a)
	case 4, 5:
		f = func(v int) int { return apply(largest[int], v) + c.n }
	}
	c.n++
	out[0], out[1] = apply(f, 3), apply(f, 4)
	out[2] = (*counter).add(&c, 2)
	out[3] = sum() + sum(a, 2) + sum(x...) + sum(divide(a, 2))
	for i := range 3 {
		func() { out[4] += i * a; i++ }()
	}
}

func largest[T integer](v T) T { return max(v, 4) }

type stack[T any] struct {
	items [4]T
	depth int
}

func (s *stack[T]) push(v T) { s.items[s.depth] = v; s.depth++ }

func (s stack[U]) top() U { return s.items[s.depth-1] }

func total[T interface{ plus(T) T }](values []T) T {
	type pair struct{ sum, last T }
	var p pair
	for _, v := range values {
		p = pair{p.sum.plus(v), v}
	}
	return p.sum.plus(p.last)
}

//volley:kernel
func generics(it volley.Item, x []vector, y []int16) {
	var s stack[vector]
	for i := range it.X {
		s.push(x[i])
	}
	x[0], x[1] = s.top(), total(x)
	y[0] = int16(slices.Index(y, 3)) + slices.Max(y)
	slices.Reverse(y)
}

const digits = "0123456789abcdef"

//volley:kernel
func texts(_ volley.Item, a, b string, k uint8, out *[8]int, tests *[5]bool) {
	for i, r := range a {
		out[0] = out[0]*31 + i + int(r)
	}
	switch a {
	case "":
		out[1] = 1
	case "go", b:
		out[1] = 2
	}
	name := "odd"
	if k%2 == 0 {
		name = b
	}
	out[2], out[3] = int(digits[k]), len(min(a, b, "b"))
	out[4] = int(name[k%3])
	*tests = [5]bool{a == b, a != b[:0], a < b, a >= b, [1]string{a} == [1]string{b}}
}

var (
	gain    = int32(5)
	weights = [3]int32{1, 2, 1}
	squares = [40]int32{1: 1, 4, 9, 16, 25, 36, 39: 7}
	offsets = []int32{4, 5, 6, 7}
	origin  = &vector{8, 9}
)

//volley:kernel
func packageVariables(it volley.Item, k int, g *other.Grid, out *[4]int32) {
	out[0] = gain*weights[it.Z] + squares[k] + offsets[it.Y] + origin.y
	for _, v := range squares {
		out[1] += v
	}
	out[2] = g.At(it.X, it.Y) + int32(other.Scale)
}

//volley:kernel
func standardLibrary(it volley.Item, img *image.RGBA, y, cb, cr uint8, r rune, bytes []byte, out *[3]uint32) {
	red, green, blue := color.YCbCrToRGB(y, cb, cr)
	bounded := *img
	bounded.Rect, bounded.Stride = image.Rect(0, 0, 3, 2), 12
	pixel := bounded.RGBAAt(it.X, it.Y)
	bounded.SetRGBA(it.Z, 1, color.RGBA{red, green, blue, pixel.G})
	out[0], out[1] = binary.LittleEndian.Uint32(bytes[it.X:]), uint32(utf8.RuneLen(r))
	out[2] = uint32(img.Bounds().Dx())
}

//volley:kernel
func hiddenTables(it volley.Item, text string, out *[3]int32) {
	r, width := utf8.DecodeRuneInString(text)
	*out = [3]int32{r, int32(width), int32(other.Step(it.X) * 4)}
}

type (
	inner struct{ data []int32 }
	outer struct {
		*inner
		_     int16
		pair  [2]complex64
		label string
		Note  error
	}
	handler func(int32) int32
)

func (i *inner) first() int32 { return i.data[0] }

func (h handler) twice(v int32) int32 { return h(h(v)) }

func ends[A ~[3]int32 | ~[4]int32](a A, i int) int32 { return a[0] + a[len(a)-1] + a[i] }

func fold[S ~[]E, E, T any](s S, start T, f func(T, E) T) T {
	for _, v := range s {
		start = f(start, v)
	}
	return start
}

//volley:kernel
func compositions(it volley.Item, x, y []int32, settings struct {
	on    bool
	shift complex64
	rows  [2][]int32
}, out *[8]int32) {
	o := outer{inner: &inner{x}, pair: [2]complex64{1: settings.shift}}
	if settings.on {
		o.data = y[1:]
	} else if it.Y == 0 {
		o.inner = nil
	}
	all := []*inner{o.inner, {settings.rows[it.Z&1]}}
	out[0], out[1] = all[it.X&1].first(), o.first()
	steps := [...]handler{func(v int32) int32 { return v * 3 }, handler(largest[int32])}
	out[2] = steps[it.X&1].twice(out[0])
	out[3] = ends([3]int32(x), it.Z) + ends([4]int32(y), it.Y)
	out[4] = fold(x, vector{}, func(v vector, e int32) vector { return vector{v.y + e, v.x} }).x
	if imag(o.pair[it.Z&1]) > 0 {
		out[5] = 1
	}
	var older, newer [2]int32
	for p, q, i := &older, &newer, 0; i < it.X; i++ {
		q[i&1] = p[0] + p[1] + x[i]
		p, q = q, p
	}
	out[6], out[7] = older[0], newer[1]
}

type point = vector

func (p point) area() int32 { return p.x * p.y }

func parts(v vector) (float32, float32) { return float32(v.x), float32(v.y) }

func chain[T integer](a, b T) T {
	type node struct {
		next  *node
		value T
	}
	list := node{&node{value: b}, a}
	return list.value - list.next.value + T(unsafe.Sizeof(a))
}

func least[T integer](a, b T) T { return min(a, b) }

//volley:kernel reduce=least types=int16
func corners[T integer](it volley.Item, v vector, _ int, a T, text string, wide complex128, out *[6]int) T {
	out[0], out[1] = int(v.area()), int(chain(a, 3))
	out[2] = OnesCount8(uint8(a)) + len([]int(nil)) + len(max(text, "b"))
	if complex(parts(v)) == complex64(wide) || !debug {
		out[3] = 1
	}
	if !debug {
		out[4] = int(real(complex(parts(v))) / 0x1p20)
	}
	return a
}

type named struct {
	flag   bool
	name   string
	weight int32
	inner  struct{ marks [2][]int16 }
}

//volley:kernel
func namedElements(it volley.Item, all []named, out []int) {
	for _, element := range all {
		if element.flag {
			out[0] += int(element.weight) + len(element.name)
		}
	}
	one := all[it.X]
	out[1], out[2] = len(one.inner.marks[1]), cap(one.inner.marks[0])
}
