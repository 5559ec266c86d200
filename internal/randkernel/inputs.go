package randkernel

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/randkernel/runner"
)

// roles gives the length of each kind of slice parameter, for a grid of w by h.
var roles = map[string]func(w, h int) int{
	"in":      func(w, h int) int { return w * h },
	"out":     func(w, h int) int { return w * h },
	"scatter": func(w, h int) int { return w * h },
	"perm":    func(w, h int) int { return w * h },
	"starts":  func(w, h int) int { return w*h + 1 },
	"wide":    func(w, h int) int { return 4*w*h + 8 },
	"outwide": func(w, h int) int { return 4 * w * h },
	"rows":    func(w, h int) int { return 20*w*h + 32 },
	"outrows": func(w, h int) int { return 20 * w * h },
	"panel":   func(w, h int) int { return 9 * max(w, h) },
	"sums":    func(w, h int) int { return max(w, h) },
	"cells":   func(w, h int) int { return w * h },
	"table":   func(int, int) int { return 256 },
	"few":     func(w, _ int) int { return w%70 + 3 },
	"flags":   func(int, int) int { return 16 },
	"peaks":   func(int, int) int { return 8 },
	"bins":    func(int, int) int { return 256 },
}

// shapes holds the least and greatest sizes of each launch, by number of axes. They
// reach lone tails, full gangs with borders, and several blocks of a reduction.
var shapes = [...][][2][3]int{
	1: {
		{{1, 1, 1}, {9, 1, 1}}, {{10, 1, 1}, {70, 1, 1}}, {{256, 1, 1}, {256, 1, 1}},
		{{130, 1, 1}, {600, 1, 1}}, {{1000, 1, 1}, {5000, 1, 1}}, {{200, 1, 1}, {300, 1, 1}},
	},
	2: {
		{{1, 1, 1}, {9, 20, 1}}, {{10, 1, 1}, {70, 7, 1}}, {{32, 12, 1}, {66, 56, 1}},
		{{140, 13, 1}, {200, 17, 1}}, {{260, 2, 1}, {600, 3, 1}}, {{64, 6, 1}, {80, 8, 1}},
	},
	3: {{{1, 1, 1}, {9, 5, 5}}, {{10, 1, 2}, {40, 4, 3}}, {{70, 7, 2}, {140, 9, 3}}, {{64, 6, 2}, {70, 7, 2}}},
}

// A launch is a range and arguments for one kernel.
type launch struct {
	runner.Request
	types []ir.Type // of each argument or its elements
	ints  map[string]int
}

func (l *launch) String() string {
	return fmt.Sprintf("size %v from %v with %v", l.Size, l.Origin, l.ints)
}

// newLaunch makes launch number index. An argument depends on its name and not on
// the other parameters, so it stays the same while the kernel shrinks.
func newLaunch(k *frontend.Kernel, s settings, index int) *launch {
	random := func(name string) *rand.Rand {
		hash := fnv.New64a()
		_, _ = fmt.Fprint(hash, index, name) // a hash never fails
		return rand.New(rand.NewPCG(s.seed, hash.Sum64()))
	}
	l := &launch{Request: runner.Request{Kernel: k.Func.Name(), AtEnd: (s.seed+uint64(index))%3 > 0, Magnify: (s.seed+uint64(index))%2 > 0}}
	l.Body = random("which body").IntN(6)
	l.place(k, random(""), s.axes, shapes[s.axes][index])
	for i, param := range k.Params {
		if k.Args[i].Local {
			break
		}
		r, typeName := random(param.Name()), param.Type().String()
		t := machineType(strings.TrimPrefix(typeName, "[]"))
		var values []uint64
		switch role := paramPattern.FindStringSubmatch(param.Name())[1]; role {
		case "":
			values = []uint64{uint64(l.ints[param.Name()])}
		case "arg":
			values = []uint64{mixed.draw(r, t)}
		default:
			values = elements(r, t, role, roles[role](l.ints["w"], l.ints["h"]))
			// The last launch has slices that are too short.
			if index == len(shapes[s.axes])-1 && r.IntN(4) == 0 {
				values = values[:len(values)-pick(r, 1, r.IntN(len(values)))]
			}
		}
		l.types, l.Args = append(l.types, t), append(l.Args, encode(t, values))
	}
	return l
}

// place puts the range in a grid that may be larger on any side.
func (l *launch) place(k *frontend.Kernel, r *rand.Rand, axes int, shape [2][3]int) {
	grid, margin := [3]int{1, 1, 1}, pick(r, 1, 4)
	for axis := range l.Size {
		l.Size[axis] = shape[0][axis] + r.IntN(shape[1][axis]-shape[0][axis]+1)
		if group := k.Group[axis]; group > 0 {
			l.Size[axis] = (l.Size[axis] + group - 1) / group * group
		}
		if axis < axes {
			l.Origin[axis] = r.IntN(margin)
			grid[axis] = l.Origin[axis] + l.Size[axis] + r.IntN(margin)
		}
	}
	l.ints = map[string]int{"w": grid[0], "plane": grid[1], "h": grid[1] * grid[2], "n": grid[0] * grid[1] * grid[2], "gap": pick(r, 1, 1, 2, 3, 4, 5)}
	for axis, name := range []string{"x0", "y0"} {
		shift := int(pick[int64](r, 5, -37, -1_000_003, 1<<31-20, 1<<32-3, -1<<31-3, 1<<50))
		for _, param := range k.Params {
			if param.Name() == name {
				l.ints[name] = shift
				l.Origin[axis] += shift
			}
		}
	}
}

func machineType(name string) ir.Type {
	all := slices.Concat(integerTypes, floatTypes, []*goType{boolType})
	return all[slices.IndexFunc(all, func(t *goType) bool { return t.name == name })].machine
}

// elements sometimes repeats values in runs, so that whole gangs branch the same way.
func elements(r *rand.Rand, t ir.Type, role string, length int) []uint64 {
	values := make([]uint64, length)
	switch role {
	case "perm":
		for i, v := range r.Perm(length) {
			values[i] = uint64(v)
		}
		return values
	case "starts": // of texts that take up to 20 elements each on average, and may be long
		longest, oneIn := pick(r, 3, 19, 45, 900), pick(r, 1, 1, 30)
		for i := 1; i < length; i++ {
			values[i] = min(values[i-1]+uint64(r.IntN(max(longest/(1+r.IntN(oneIn)*longest), 9))), uint64(20*i))
		}
		return values
	}
	s, run := spread(r.IntN(int(spreads))), pick(r, 1, 1, 1, 50)
	for i := range values {
		if i > 0 && r.IntN(run) > 0 {
			values[i] = values[i-1]
		} else {
			values[i] = s.draw(r, t)
		}
	}
	return values
}

func encode(t ir.Type, values []uint64) []byte {
	bytes := make([]byte, 0, len(values)*t.Size()+8)
	for _, v := range values {
		bytes = binary.LittleEndian.AppendUint64(bytes, v)[:len(bytes)+t.Size()]
	}
	return bytes
}

// decode returns the canonical bits of element i.
func decode(t ir.Type, bytes []byte, i int) uint64 {
	var word [8]byte
	copy(word[:t.Size()], bytes[i*t.Size():])
	return ir.Canonical(t, binary.LittleEndian.Uint64(word[:]))
}
