package meaning

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vatomic"
)

func weigh[T integer](values []T) (sum int) {
	for i, v := range values {
		sum = sum*3 + int(v) + i
	}
	return sum
}

//volley:kernel
func largeArrays(it volley.Item, i, j int, x []int32, out []int) {
	var a [40]int32
	var huge [2000]uint8
	var grid [6][20]int16
	copy(a[i:], x)
	for n := range 3 {
		var fresh [24]int32
		fresh[j+n] += a[n+i]
		huge[(i+n)*100] = uint8(weigh(fresh[:]))
		grid[n+it.Z][j] = int16(n + 1)
	}
	copy(a[j:], a[i:20])
	clear(a[i : i+j])
	grid[it.Y], grid[it.Z] = grid[it.Z], grid[it.Y]
	for n, v := range a {
		a[39-n] += v
	}
	s := a[:]
	if i > j {
		s = x
	}
	s[it.X]++
	out[0], out[1], out[2], out[3] = weigh(a[:]), weigh(huge[:]), weigh(grid[j%6][:]), weigh(grid[2][:])
}

type row [20]int32

func (r row) bumped(i int) row {
	r[i]++
	return r
}

func crossed(a, b row, i int) (c, d row) {
	c, d = a, b
	c[i] = 7
	return d, c
}

//volley:kernel
func largeValues(it volley.Item, i, j int, rows []row, x []int32, out []int) {
	a := rows[i]
	b := a.bumped(j).bumped(it.X)
	a, b = b, a
	c, d := crossed(a, b, j)
	rows[j], rows[i] = c, rows[j]
	step := d.bumped
	d[i] = -1
	e := step(it.Y)
	p := &a
	if i < j {
		p = &rows[it.X]
	}
	*p = row(x[1:])
	*(*row)(x[j:]) = *(*row)(x[i:])
	switch b {
	case func() row { b[it.X]++; return b }():
		out[5] = 1
	case a:
		out[5] = 2
	}
	if a == c || b != rows[i] {
		out[6] = 1
	}
	var small [32]int32
	small[3] = 5
	e = *(*row)(small[2:])
	out[0], out[1], out[2], out[3], out[4] = weigh(a[:]), weigh(b[:]), weigh(d[:]), weigh(e[:]), int(step(1)[j])
}

type pile struct {
	height      int
	items, seen [18]int32
	on          [17]bool
	source      []int32
}

func (p *pile) push(v int32) {
	p.items[p.height], p.on[p.height] = v, true
	p.height++
}

type record struct {
	tag    uint8
	counts [300]int64
}

//volley:kernel
func largeFields(it volley.Item, i, j int, x []int32, records []record, out []int) {
	piles := [2]pile{{source: x}, {height: 1, source: x[2:]}}
	for n := range i & 7 {
		p := &piles[(n+j)&1]
		p.push(p.source[n])
	}
	p := piles[it.X&1]
	p = pile{height: p.height, items: p.seen, seen: p.items, on: p.on}
	p.push(9)
	r := records[i]
	r.counts[j]++
	r.tag++
	records[j] = r
	records[it.X].counts = [300]int64{}
	if p.on[j] {
		out[3] = 1
	}
	out[0], out[1], out[2] = weigh(p.items[:]), weigh(p.seen[:]), weigh(piles[1].items[:])
}

type curve struct {
	bias   uint8
	levels [64]int16
	steps  [3][400]float32
}

func (c curve) at(i int) int { return int(c.levels[i]) + int(c.bias) }

//volley:kernel
func largeArguments(it volley.Item, i, j int, c curve, p *curve, direct, changed [33]uint16, out []int, steps []float32) {
	changed[i] = 3
	table := squares
	out[0], out[1], out[2], out[3] = c.at(i), p.at(j), int(direct[i]+changed[j]), int(table[j])
	steps[0], steps[1] = c.steps[it.Z][i], p.steps[1][j+300]
	for n := range 2 {
		own := c
		out[4+n] = own.at(j)
		own.levels[j] = 1
	}
}

func pick(i int, values ...int) int { return values[i] }

//volley:kernel
func largeLiterals(it volley.Item, i, j int, out []int) {
	primes := [...]int16{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61}
	sparse := []int{1: i, 4: j, 30: 1}
	edited := []uint8{0: 1, 3: 4, 19: 9}
	edited[i]++
	mixed := [20]int{i, j}
	mixed = [20]int{mixed[1], mixed[0], 3: mixed[j]}
	out[0], out[1], out[2], out[3] = int(primes[i+j]), sparse[j], weigh(edited), weigh(mixed[:])
	out[4] = pick(i+it.X, 1, j, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18)
}

type counters struct {
	on   atomic.Bool
	wide atomic.Int64
}

//volley:kernel
func atomics(it volley.Item, i int, v int32, x []int32, u []uint64, f []float32, out []int) {
	var own [2]int32
	var typed counters
	p := &x[i]
	if it.X > 4 {
		p = &own[i&1]
	}
	out[0], out[1], out[2] = int(atomic.AddInt32(p, v)), int(atomic.SwapInt32(p, 3)), int(atomic.OrInt32(p, v))
	if atomic.CompareAndSwapInt32(p, 3, -1) || typed.on.CompareAndSwap(false, true) && typed.on.Load() {
		out[3] = int(typed.wide.Add(int64(atomic.LoadInt32(p))))
	}
	out[4], out[5] = int(vatomic.Min(p, v)), int(vatomic.Max(&u[i], uint64(v)))
	atomic.StoreUint64(&u[0], atomic.AndUint64(&u[1], u[2]))
	it.Fence()
	f[0], f[1] = vatomic.Add(&f[i], f[9]), vatomic.Min(&f[8], f[10])
	out[6] = it.Group().X + it.Local().Y
}
