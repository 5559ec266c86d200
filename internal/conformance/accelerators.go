package conformance

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

// These kernels do what C would do differently, or what a device has to do in its own way.

// A mixed has padding, a bool and an int.
type mixed struct {
	on    bool
	wide  int
	small uint8
	pair  [3]float32
}

const trapResults = 8

//volley:kernel
func traps(it volley.Item, m mixed, in []mixed, out []int) {
	e, at := in[it.X], out[trapResults*it.X:][:trapResults]
	if e.wide+1 > e.wide {
		at[0] = 1
	}
	at[1] = int((e.small + m.small) / 2)
	at[2] = int(uint16(e.wide) * uint16(m.wide) >> 9)
	at[3] = int(int32(1) << e.small)
	at[4] = e.wide&^m.wide<<1 + 3&e.wide | 4 ^ m.wide
	if e.on != m.on {
		at[5] = int(e.pair[2] + m.pair[1])
	}
	calls := 0
	next := func() int { calls++; return calls }
	at[6] = next() - 10*next()
	n := int(e.small)
	if e.on {
		goto odd
	}
even:
	at[7] += n
	n /= 2
odd:
	at[7] *= 3
	if n > 0 {
		goto even
	}
}

const elementaryResults = 6

//volley:kernel
func elementary(it volley.Item, in, out []float32) {
	x, at := in[it.X], out[elementaryResults*it.X:][:elementaryResults]
	at[0], at[1], at[2] = vmath.Exp(x), vmath.Sin(x), vmath.Log(x)
	at[3], at[4], at[5] = vmath.Sqrt(x), 3/x, x*0x1p-120
}

// weigh has more scalars than fit in a device's arguments.
//
//volley:kernel
func weigh(it volley.Item, weights [9]sixteen, out []int32) {
	for i := range len(weights) {
		w := &weights[i]
		out[it.X] += w.a + w.b + w.c + w.d + w.e + w.f + w.g + w.h + w.i + w.j + w.k + w.l + w.m + w.n + w.o + w.p*int32(it.X)
	}
}

type sixteen struct{ a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p int32 }

// spectrum has a total so large that a device holds few at once.
//
//volley:kernel reduce=sum
func spectrum(it volley.Item) (bins [48]float64) {
	v := 1 / float64(1+it.X+3*it.Y+7*it.Z)
	for i := range bins {
		bins[i] = v * float64(i+1)
	}
	return bins
}

var ranking = []int32{3, 1, 4, 0, 2}

func higher(a, b int32) int32 {
	if ranking[a] > ranking[b] {
		return a
	}
	return b
}

//volley:kernel reduce=higher
func highest(it volley.Item, in []int32) int32 { return in[it.X] }

// relay passes values round a group for as long as a shared counter says. An item
// can fault in each stretch between barriers, and where the items have parted.
//
//volley:kernel group=8
func relay(it volley.Item, index []int, table, out []int32, ring volley.Local[[8]relayed], left volley.Local[atomic.Int32]) {
	i, own := it.Local().X, index[3*it.X:]
	v := table[own[0]] + int32(ring[i].small)
	if i == 0 {
		left.Store(3)
	}
	it.Barrier()
	for left.Load() > 0 {
		ring[i] = relayed{float64(v), int16(i)}
		it.Barrier()
		if from := ring[(i+1)%8]; from.small%2 == 0 {
			v += int32(from.value) + table[own[1]]
		}
		if i == 5 {
			left.Add(-1)
		}
		it.Barrier()
	}
	if i == 2 {
		return
	}
	out[it.X] = v + table[own[2]]
}

type relayed struct {
	value float64
	small int16
}

// dawdle takes so long over each item that a device runs few at a time.
//
//volley:kernel
func dawdle(it volley.Item, rounds int, divisors []int32, out []uint32) {
	v := uint32(it.X)
	if divisors[it.X] < 0 {
		for range rounds {
			v = v*v + 1
		}
	}
	out[it.X] = v / uint32(divisors[it.X])
}

// stir reads at indexes that wrap round, in a group whose middle size is one.
//
//volley:kernel group=64x1x2
func stir(it volley.Item, in, out []int32, s volley.Local[[2][256]int32]) {
	i, own, at := it.Local().X, &s[it.Local().Z], it.Z*it.Size().X+it.X
	own[i], own[i+64] = in[at], -in[at]
	it.Barrier()
	out[at] = own[i*3%64] + own[uint8(i*5+70)]
}
