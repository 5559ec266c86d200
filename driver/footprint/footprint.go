// Package footprint says which memory a launch may touch.
package footprint

// A Footprint lists the accesses of one kernel.
type Footprint struct {
	Accesses []Access
}

// An Access is a place in a kernel that touches a buffer.
type Access struct {
	Buffer int
	Writes bool
}

// A Launch holds the numbers that a Footprint depends on.
type Launch struct {
	Origin, Size [3]int
	Scalars      []int64 // integers are sign-extended, whether or not their Go type is signed
	Buffers      []Buffer
}

// A Buffer is a slice or a string. Len and Cap count elements.
type Buffer struct {
	Address            uintptr
	Len, Cap, ElemSize int
}

func (b Buffer) end() uintptr { return b.Address + uintptr(b.Cap*b.ElemSize) }

// Conflict finds buffers a and b such that one item may write through a what
// another item reads or writes through b.
func (f *Footprint) Conflict(l *Launch) (a, b int, found bool) {
	for _, w := range f.Accesses {
		for _, r := range f.Accesses {
			x, y := l.Buffers[w.Buffer], l.Buffers[r.Buffer]
			if w.Writes && w.Buffer != r.Buffer && x.Address < y.end() && y.Address < x.end() {
				return w.Buffer, r.Buffer, true
			}
		}
	}
	return 0, 0, false
}

// Shared reports whether two items may touch one element of the buffer.
func (f *Footprint) Shared(l *Launch, buffer int) bool { return l.Size != [3]int{1, 1, 1} }

// Touches finds a buffer with an access that may fall between start and end.
func (f *Footprint) Touches(l *Launch, start, end uintptr) (buffer int, found bool) {
	for _, a := range f.Accesses {
		if b := l.Buffers[a.Buffer]; b.Address < end && start < b.end() {
			return a.Buffer, true
		}
	}
	return 0, false
}
