package access

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

var kernelCount = flag.Uint64("kernels", 2000, "how many random kernels to try")

// A touch is an access to one byte.
type touch struct {
	item   [3]int64
	buffer int
	writes bool
}

// A trace holds what a launch did to each address.
type trace map[uintptr]map[touch]bool

// interpret runs every item, over buffers of random small numbers.
func interpret(k *ir.Kernel, l *footprint.Launch, random *rand.Rand) trace {
	touched, _ := interpretWithFaults(k, l, random)
	return touched
}

func interpretWithFaults(k *ir.Kernel, l *footprint.Launch, random *rand.Rand) (_ trace, faulted bool) {
	var m ir.Machine
	for _, s := range l.Scalars {
		m.Scalars = append(m.Scalars, uint64(s))
	}
	for _, b := range l.Buffers {
		bytes := make([]byte, b.Cap*b.ElemSize)
		for i := 0; i < len(bytes); i += min(b.ElemSize, 4) {
			bytes[i] = byte(awkward(random))
		}
		m.Buffers = append(m.Buffers, ir.Memory{Bytes: bytes, Len: int64(b.Len), Cap: int64(b.Cap)})
	}
	touched := trace{}
	m.OnAccess = func(n *ir.Node, index int64) {
		size := uintptr(n.Accessed().Size())
		for i := range size {
			address := l.Buffers[n.Imm].Address + uintptr(index)*size + i
			if touched[address] == nil {
				touched[address] = map[touch]bool{}
			}
			touched[address][touch{m.Item, int(n.Imm), n.Op.IsWrite()}] = true
		}
	}
	for rank := range l.Size[0] * l.Size[1] * l.Size[2] {
		for axis, size := range l.Size {
			m.Size[axis], m.Origin[axis] = int64(size), int64(l.Origin[axis])
			m.Item[axis], rank = m.Origin[axis]+int64(rank%size), rank/size
		}
		_, fault := m.Run(k.Func) // it ends the item, and what that touched still counts
		faulted = faulted || fault != nil
	}
	return touched, faulted
}

// races returns the pairs of buffers through which one item wrote what another touched.
func (t trace) races() map[[2]int]bool {
	pairs := map[[2]int]bool{}
	for _, touches := range t {
		for a := range touches {
			for b := range touches {
				if a.writes && a.item != b.item {
					pairs[[2]int{a.buffer, b.buffer}] = true
				}
			}
		}
	}
	return pairs
}

func randomLaunch(k *ir.Kernel, random *rand.Rand) *footprint.Launch {
	l := &footprint.Launch{
		Size:    [3]int{1 + random.IntN(7), pick(random, 1, 1, 2, 3), pick(random, 1, 1, 1, 2)},
		Scalars: []int64{awkward(random), awkward(random), int64(int32(awkward(random))), random.Int64N(2)},
	}
	for axis := range l.Origin {
		if random.IntN(4) == 0 {
			l.Origin[axis] = min(int(awkward(random)), math.MaxInt-l.Size[axis])
		}
	}
	for _, b := range k.Buffers {
		length := pick(random, 3, 20, 60, 300)
		l.Buffers = append(l.Buffers, footprint.Buffer{
			Address: uintptr(4096 + pick(random, 0, 0, 1, 4, 8, 12, 24, 80)),
			Len:     length, Cap: length + pick(random, 0, 30), ElemSize: b.ElemSize,
		})
	}
	return l
}

// missed describes something that the launch did and that the footprint rules out.
func missed(f *footprint.Footprint, l *footprint.Launch, touched trace) string {
	for address := range touched {
		if _, found := f.Touches(l, address, address+1); !found {
			return fmt.Sprint("address ", address)
		}
	}
	_, _, conflict := f.Conflict(l)
	for pair := range touched.races() {
		if pair[0] == pair[1] && !f.Shared(l, pair[0]) || pair[0] != pair[1] && !conflict {
			return fmt.Sprint("a race between buffers ", pair)
		}
	}
	return ""
}

// unwritten counts the stores that the footprint is certain of, and describes one that was not made.
func unwritten(f *footprint.Footprint, l *footprint.Launch, touched trace) (promised int, what string) {
	for i := range f.Accesses {
		a := &f.Accesses[i]
		box, ok := f.Certain(l, a)
		if !ok || box.Empty() {
			continue
		}
		promised++
		offsets := []int64{box.Offset}
		for _, axis := range slices.Concat(box.Items[:], box.Inner[:box.Depth], []footprint.Axis{{Stride: 1, Count: box.Size}}) {
			for step, line := int64(1), offsets; step < axis.Count; step++ {
				for _, offset := range line {
					offsets = append(offsets, offset+step*axis.Stride)
				}
			}
		}
		for _, offset := range offsets {
			touches := slices.Collect(maps.Keys(touched[l.Buffers[a.Buffer].Address+uintptr(offset)]))
			if !slices.ContainsFunc(touches, func(t touch) bool { return t.writes && t.buffer == a.Buffer }) {
				return promised, fmt.Sprintf("access %d did not write byte %d", i, offset)
			}
		}
	}
	return promised, ""
}

func TestFootprintsCoverWhatTheInterpreterTouches(t *testing.T) {
	var launches, races, cleared, certain int
	for seed := range *kernelCount {
		random := rand.New(rand.NewPCG(seed, 1))
		k := randomKernel(random)
		if err := k.Verify(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if seed%2 == 0 {
			k.Func = opt.Simplify(k.Func)
		}
		f := Footprint(k)
		for range 4 {
			l := randomLaunch(k, random)
			touched, faulted := interpretWithFaults(k, l, random)
			if what := missed(f, l, touched); what != "" {
				t.Fatalf("seed %d: missed %s\nlaunch %+v\n%v\n%s", seed, what, *l, k, Literal(f))
			}
			if !faulted {
				promised, what := unwritten(f, l, touched)
				if certain += promised; what != "" {
					t.Fatalf("seed %d: %s\nlaunch %+v\n%v\n%s", seed, what, *l, k, Literal(f))
				}
			}
			launches++
			if len(touched.races()) > 0 {
				races++
			} else if _, _, conflict := f.Conflict(l); !conflict && len(touched) > 0 {
				cleared++
			}
		}
	}
	if races < launches/10 || cleared < launches/10 || certain < launches/100 {
		t.Errorf("of %d launches, only %d raced and %d were cleared, and %d stores were certain", launches, races, cleared, certain)
	}
}
