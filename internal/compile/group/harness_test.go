package group_test

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

const header = `package kernels
import ("sync/atomic"; "github.com/volley-hpc/volley")
var _ atomic.Int32
`

// kernelText makes a kernel of twelve items to a group from statements that update v.
// mix passes values between neighbours.
func kernelText(number int, statements string) string {
	return fmt.Sprintf(`//volley:kernel group=3x2x2
func k%d(it volley.Item, n int, in, out []int32, s volley.Local[[12]int32], t volley.Local[[29]int32]) {
	l, g := it.Local(), it.Group()
	i := (l.Z*2+l.Y)*3 + l.X
	at := (it.Z*4+it.Y-5)*6 + it.X + 2
	v := in[at]
	mix := func() { s[i] = v; it.Barrier(); v = v*3 + s[(i+1)%%12]; it.Barrier() }
	_, _ = g, mix
	%s
	out[at] = v
}
`, number, statements)
}

var size, origin = [3]int64{6, 4, 2}, [3]int64{-2, 5, 0}

// optimized compiles a kernel for each list of statements.
func optimized(t *testing.T, bodies []string) (kernels []*ir.Kernel) {
	t.Helper()
	text := header
	for i, statements := range bodies {
		text += kernelText(i, statements)
	}
	path, err := filepath.Abs("testdata/kernels/kernels.go")
	if err != nil {
		t.Fatal(err)
	}
	packages, err := frontend.Load(t.Context(), frontend.Config{Patterns: []string{"./testdata/kernels"}, Overlay: map[string][]byte{path: []byte(text)}})
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range packages[0].Kernels {
		k, err := compile.Optimize(source.IR)
		if err != nil {
			t.Fatal(err)
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// memory returns a kernel's buffers: data in the Global ones, and junk in the rest.
func memory(k *ir.Kernel) []ir.Memory {
	const elements = 64
	random := rand.New(rand.NewPCG(1, 2))
	buffers := make([]ir.Memory, len(k.Buffers))
	for i, b := range k.Buffers {
		buffers[i].Bytes = bytes.Repeat([]byte{0x5a}, b.Count*b.ElemSize)
		if b.Space == ir.Global {
			buffers[i] = ir.Memory{Bytes: make([]byte, elements*b.ElemSize), Len: elements, Cap: elements}
			for j := range elements {
				buffers[i].Bytes[j*b.ElemSize] = byte(random.IntN(8))
			}
		}
	}
	return buffers
}

func machine(k *ir.Kernel, buffers []ir.Memory, item [3]int64) *ir.Machine {
	return &ir.Machine{Scalars: []uint64{3}, Buffers: slices.Clone(buffers), Item: item, Size: size, Origin: origin, Group: k.Group}
}

func box(x, y, z int64) (places [][3]int64) {
	for i := range x * y * z {
		places = append(places, [3]int64{i % x, i / x % y, i / x / y})
	}
	return places
}

// runItems runs each group's items as coroutines, and returns the slice out.
func runItems(t *testing.T, k *ir.Kernel) []byte {
	buffers := memory(k)
	for _, g := range box(2, 2, 1) {
		var items []func() (struct{}, bool)
		for _, l := range box(3, 2, 2) {
			m := machine(k, buffers, [3]int64{origin[0] + 3*g[0] + l[0], origin[1] + 2*g[1] + l[1], l[2]})
			for i, b := range k.Buffers {
				switch b.Space {
				case ir.Local:
					clear(buffers[i].Bytes)
				case ir.Private:
					m.Buffers[i].Bytes = slices.Clone(buffers[i].Bytes)
				}
			}
			next, _ := iter.Pull(func(yield func(struct{}) bool) {
				m.OnBarrier = func() { yield(struct{}{}) }
				if _, fault := m.Run(k.Func); fault != nil {
					t.Errorf("item %v: %v", m.Item, fault)
				}
			})
			items = append(items, next)
		}
		for len(items) > 0 {
			before := len(items)
			items = slices.DeleteFunc(items, func(next func() (struct{}, bool)) bool { _, waiting := next(); return !waiting })
			if len(items) != 0 && len(items) != before {
				t.Error("only some items reached a barrier, and the kernel was not refused")
			}
		}
	}
	return buffers[1].Bytes
}

func runGroups(t *testing.T, k *ir.Kernel) []byte {
	buffers := memory(k)
	for _, g := range box(2, 2, 1) {
		if _, fault := machine(k, buffers, g).Run(k.Func); fault != nil {
			t.Errorf("group %v: %v", g, fault)
		}
	}
	return buffers[1].Bytes
}

// splitAndCompare returns the simplified split of k, having checked it before and after.
func splitAndCompare(t *testing.T, k *ir.Kernel) (*ir.Kernel, error) {
	t.Helper()
	split, err := group.Split(k)
	if err != nil {
		return nil, err
	}
	want := runItems(t, k)
	for range 2 {
		if err := split.Verify(); err != nil {
			t.Fatalf("%v\nfrom %v", err, k)
		}
		if got := runGroups(t, split); !bytes.Equal(got, want) {
			t.Fatalf("got %v, want %v, from\n%v\nas %v", got, want, k, split)
		}
		split.Func = opt.Simplify(split.Func)
	}
	return split, nil
}
