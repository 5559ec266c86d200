package region

import (
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
)

// A Survey finds the bytes that boxes of one launch touch. Its sets count from the
// start of a buffer. It is safe for use by many goroutines at once.
//
// A kernel without a footprint may touch all of each buffer, as far as its Use allows.
type Survey struct {
	Kernel *driver.Kernel
	// Numbers has addresses that matter only to questions about overlap.
	Numbers footprint.Launch
}

// NewSurvey returns the survey of a launch. It takes no data from the buffers.
func NewSurvey(l *driver.Launch) Survey {
	s := Survey{Kernel: l.Kernel}
	l.Describe(&s.Numbers)
	return s
}

// Whole returns the box of all the launch's items.
func (s *Survey) Whole() driver.Box { return driver.Box{Max: s.Numbers.Size} }

// A Use is what the items of a box may do to a buffer.
type Use struct {
	// Read has what is accumulated into, too.
	Read, Written Set
}

// Touched returns the bytes that may be read or written.
func (u Use) Touched() Set { return u.Read.Union(u.Written) }

// Size returns the number of bytes that the kernel can reach through a buffer.
func (s *Survey) Size(buffer int) int64 {
	b := &s.Numbers.Buffers[buffer]
	if s.Kernel.Buffers[buffer].Use&driver.Resliced != 0 {
		return int64(b.Cap) * int64(b.ElemSize)
	}
	return int64(b.Len) * int64(b.ElemSize)
}

// Extent returns spans that hold all that the launch may touch and may write in a buffer.
func (s *Survey) Extent(buffer int) (touched, written Span) {
	return s.extent(buffer, &s.Numbers, 0, s.Numbers.Size[0])
}

// ExtentOf is Extent for a part of the launch.
func (s *Survey) ExtentOf(buffer int, part driver.Box) (touched, written Span) {
	n := s.within(part)
	return s.extent(buffer, &n, part.Min[0], part.Max[0])
}

// Alike reports whether two launches touch the same bytes of their buffers, wherever those lie.
func (s *Survey) Alike(other *Survey) bool {
	a, b := &s.Numbers, &other.Numbers
	return s.Kernel == other.Kernel && a.Origin == b.Origin && a.Size == b.Size && slices.Equal(a.Scalars, b.Scalars) &&
		slices.EqualFunc(a.Buffers, b.Buffers, func(x, y footprint.Buffer) bool { return x.Len == y.Len && x.Cap == y.Cap })
}

func (s *Survey) extent(buffer int, n *footprint.Launch, x0, x1 int) (touched, written Span) {
	use := s.Kernel.Buffers[buffer].Use
	switch size := int64(n.Buffers[buffer].ElemSize); {
	case use&(driver.Read|driver.Written) == 0:
		return Span{}, Span{}
	case s.Kernel.Footprint == nil:
		touched = Span{0, s.Size(buffer)}
	case use&driver.ByX != 0:
		end := int64(min(max(n.Origin[0]+x1, 0), n.Buffers[buffer].Cap))
		touched = Span{min(int64(max(n.Origin[0]+x0, 0)), end) * size, min(end*size, s.Size(buffer))}
	default:
		for a := range s.accesses(buffer) {
			box := s.Kernel.Footprint.Box(n, a)
			if touched = touched.Hull(Span{box.Start, box.End}); a.Kind.Writes() {
				written = written.Hull(Span{box.Start, box.End})
			}
		}
		reach := Span{0, s.Size(buffer)}
		return touched.Intersect(reach), written.Intersect(reach)
	}
	if use&driver.Written != 0 {
		written = touched
	}
	return touched, written
}

func (s *Survey) accesses(buffer int) func(func(*footprint.Access) bool) {
	return func(yield func(*footprint.Access) bool) {
		if f := s.Kernel.Footprint; f != nil {
			for i := range f.Accesses {
				if a := &f.Accesses[i]; a.Buffer == buffer && !yield(a) {
					return
				}
			}
		}
	}
}

// within returns the numbers for a part of the launch.
func (s *Survey) within(part driver.Box) footprint.Launch {
	n := s.Numbers
	n.Min, n.Max = part.Min, part.Max
	return n
}

// Use returns what a part of the launch may do to a buffer.
func (s *Survey) Use(buffer int, part driver.Box, p Precision) (u Use) {
	if s.Kernel.Footprint == nil {
		touched, written := s.Extent(buffer)
		if u.Written = SetOf(written); s.Kernel.Buffers[buffer].Use&(driver.Read|driver.Accumulated) != 0 {
			u.Read = SetOf(touched)
		}
		return u
	}
	for a := range s.accesses(buffer) {
		r := refiner{survey: s, access: a, precision: p}
		if part != s.Whole() {
			r.tries = mostTries
		}
		box := r.box(part)
		r.add(part, &box)
		if a.Kind != footprint.Write {
			u.Read = u.Read.Union(r.set)
		}
		if a.Kind.Writes() {
			u.Written = u.Written.Union(r.set)
		}
	}
	reach := SetOf(Span{0, s.Size(buffer)})
	return Use{u.Read.closeGaps(p.Gap).Intersect(reach), u.Written.closeGaps(p.Gap).Intersect(reach)}
}

// mostTries bounds the halvings for one access.
const mostTries = 128

// A refiner gathers the set of one access. Where an index wraps around, as in a
// periodic halo, the box of a part is the whole buffer. Halving the part again and
// again confines the wrap to one row, and then every box is small.
type refiner struct {
	survey    *Survey
	access    *footprint.Access
	precision Precision
	tries     int
	set       Set
}

func (r *refiner) box(part driver.Box) footprint.Box {
	n := r.survey.within(part)
	return r.survey.Kernel.Footprint.Box(&n, r.access)
}

func (r *refiner) add(part driver.Box, box *footprint.Box) {
	large := 0.75 * volume(box)
	for axis := 2; axis >= 0 && box.Depth > 0 && r.tries > 0 && !box.Empty(); axis-- {
		if part.Size(axis) < 2 || part.Size(axis) == r.survey.Numbers.Size[axis] {
			continue
		}
		r.tries--
		halves := [2]driver.Box{part, part}
		middle := part.Min[axis] + part.Size(axis)/2
		halves[0].Max[axis], halves[1].Min[axis] = middle, middle
		boxes := [2]footprint.Box{r.box(halves[0]), r.box(halves[1])}
		if volume(&boxes[0]) > large && volume(&boxes[1]) > large {
			continue
		}
		for i := range halves {
			if volume(&boxes[i]) > large {
				r.add(halves[i], &boxes[i])
			} else {
				r.take(&boxes[i])
			}
		}
		return
	}
	r.take(box)
}

func (r *refiner) take(box *footprint.Box) {
	set, _ := r.precision.spans(box)
	r.set = r.set.Union(set)
}

// Overwritten returns bytes of a buffer that a part of the launch is sure to store
// to, unless an item faults.
func (s *Survey) Overwritten(buffer int, part driver.Box, mostSpans int64) (sure Set) {
	n := s.within(part)
	for a := range s.accesses(buffer) {
		if box, ok := s.Kernel.Footprint.Certain(&n, a); ok {
			if set, exact := (Precision{Spans: mostSpans}).spans(&box); exact {
				sure = sure.Union(set)
			}
		}
	}
	return sure
}

// Blind reports whether the launch may store to bytes of a buffer that it neither
// reads nor is sure to store to. Only its data can then tell what it overwrites.
func (s *Survey) Blind(buffer int) bool {
	f := s.Kernel.Footprint
	if f == nil {
		return true
	}
	for a := range s.accesses(buffer) {
		readToo := func(b footprint.Access) bool {
			return b.Kind != footprint.Write && b.Buffer == buffer && b.Index == a.Index && (b.Guard == 0 || b.Guard == a.Guard) &&
				b.Stride == a.Stride && b.Offset <= a.Offset && a.Offset+a.Size <= b.Offset+b.Size
		}
		if a.Kind == footprint.Write && !slices.ContainsFunc(f.Accesses, readToo) {
			if _, ok := f.Certain(&s.Numbers, a); !ok {
				return true
			}
		}
	}
	return false
}

// Contended reports whether two items may accumulate into one element of a buffer.
func (s *Survey) Contended(buffer int) bool {
	return s.Kernel.Buffers[buffer].Use&driver.Accumulated != 0 && s.Kernel.Footprint.Shared(&s.Numbers, buffer)
}
