package refine

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// Go programs compute in int, which has 64 bits, with numbers that seldom need them. These
// guesses let ranges show that, so that lanes can be narrow.

// narrowScalars guesses that a scalar which is added to short data, multiplies it or clamps it, is short too.
func (r *round) narrowScalars() {
	signed := r.signedValues()
	r.ranges = opt.Ranges{}
	r.rebuild(func(n *ir.Node, early bool) bool {
		if !early || !signed[n] || !slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max}, n.Op) {
			return true
		}
		for i, scalar := range n.Args {
			const varyingData = ir.FromX | ir.FromData
			data, inputs := n.Args[1-i], r.inputs.Of(scalar)
			if r.inputs.Of(data)&varyingData != varyingData || inputs&ir.FromX != 0 || inputs&ir.FromData != 0 && scalar.Op != ir.Load ||
				scalar.Op == ir.Const || r.ranges.Of(scalar).Within(opt.Whole(ir.I32)) {
				continue
			}
			if most := roomBeside(n.Op, r.ranges.Of(data)); most > 0 {
				n.Args[i] = r.guessed(scalar, most)
			}
		}
		return true
	})
}

// roomBeside returns the magnitude to guess for one operand, given the other's range, or 0 for no guess.
func roomBeside(op ir.Op, other opt.Interval) int64 {
	switch bits := other.Bits(); {
	case op == ir.Mul && bits <= 16:
		return 1 << max(28-bits, 15)
	case op != ir.Mul && bits <= 10:
		return 1 << 14
	case op != ir.Mul && bits <= 30:
		return 1 << 29
	}
	return 0
}

// signedValues finds the I64s that go into signed comparisons, divisions, shifts and conversions. No hash does.
func (r *round) signedValues() map[*ir.Node]bool {
	signed, breaks := map[*ir.Node]bool{}, ir.Breaks(r.Func.Body)
	var mark func(n *ir.Node)
	mark = func(n *ir.Node) {
		if n.Type != ir.I64 || signed[n] {
			return
		}
		if signed[n] = true; slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Neg, ir.Select, ir.Param, ir.Result}, n.Op) {
			for _, source := range opt.Sources(n, breaks) {
				mark(source)
			}
		}
	}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if slices.Contains([]ir.Op{ir.Lt, ir.Le, ir.Min, ir.Max, ir.Div, ir.Rem, ir.Shr, ir.IntToFloat}, n.Op) {
			for _, arg := range append(slices.Clip(n.Args), n) {
				mark(arg)
			}
		}
	})
	return signed
}

const (
	maxSum     = 1 << 29 // leaves room for the trips after a stretched loop, and for a few terms more
	leastTrips = 64      // that are worth guessing

	farFromWrapping = 1 << 60
)

// boundTrips guesses that the loops around a sum of short numbers are not so long that it outgrows 32 bits.
// They share the room equally.
func (r *round) boundTrips() {
	sums, most := opt.NewSums(r.Func, r.ranges), map[*ir.Node]int64{}
	var visit func(body, around []*ir.Node)
	visit = func(body, around []*ir.Node) {
		for _, n := range body {
			loops := around
			if n.Op == ir.Loop {
				loops = append(slices.Clip(around), n)
				r.shareRoom(sums, loops, most)
			}
			visit(n.Body, loops)
			visit(n.Else, loops)
		}
	}
	visit(r.Func.Body, nil)
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if early && most[loop] > 0 {
			r.guessTrips(loop, most[loop])
		}
		return true
	})
}

// shareRoom notes the most trips for a nest of loops, for each sum that the last adds to.
func (r *round) shareRoom(sums *opt.Sums, nest []*ir.Node, most map[*ir.Node]int64) {
	loop := ir.Last(nest)
	for _, param := range loop.Params {
		if base, _ := ir.SplitOffset(ir.Last(opt.Sources(param, nil))); param.Type != ir.I64 || base == param || r.ranges.Of(param).Within(opt.Whole(ir.I32)) {
			continue
		}
		step, known := sums.Step(param)
		if !known || !step.Within(opt.Whole(ir.I32)) {
			continue
		}
		room, open := maxSum/max(step.Hi, -step.Lo, 1), []*ir.Node(nil)
		for sum := param; sum.Op == ir.Param && slices.Contains(nest, sum.Target); sum, _ = ir.SplitOffset(sum.Target.Args[sum.Imm]) {
			if trips := sums.MostTrips(sum.Target); trips > 0 && trips < leastTrips {
				room /= trips
			} else {
				open = append(open, sum.Target)
			}
		}
		for trips := int64(maxSum); trips >= leastTrips; trips /= 2 {
			if math.Ilogb(float64(trips))*len(open) <= math.Ilogb(float64(room+1)) {
				for _, loop := range open {
					if most[loop] == 0 || trips < most[loop] {
						most[loop] = trips
					}
				}
				break
			}
		}
	}
}

// guessTrips appends the test that a loop's counter is at most so far from its limit, and cannot wrap past it.
func (r *round) guessTrips(loop *ir.Node, most int64) {
	for _, c := range ir.Counters(loop) {
		if c.Param.Type != ir.I64 || max(c.Step, -c.Step, c.Offset, -c.Offset) > maxPart {
			continue
		}
		from, to := c.Start, c.Limit
		if c.Step < 0 {
			from, to = to, from
		}
		for _, end := range []*ir.Node{from, to} {
			r.guessSmall(end, r.Int(ir.I64, farFromWrapping))
		}
		r.guess(r.with(ir.Lt, r.Op(ir.Sub, to, from), most-max(c.Offset, -c.Offset)))
		loop.MostTrips = most
		return
	}
}

// narrowLimits guesses that a number of trips is small, if lanes count them or keep the count, so that they can do so in 32 bits.
func (r *round) narrowLimits() {
	chosen := r.chosenCounters()
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if loop.Op != ir.Loop || !early {
			return true
		}
		for _, c := range ir.Counters(loop) {
			if c.Limit.Type != ir.I64 || c.Limit.Op == ir.Load || c.Limit.Op == ir.Const || !r.isWide(c.Limit) || r.isWide(c.Start) || c.Offset != 0 || !r.isComputed(c.Limit) && !chosen[c.Param] {
				continue
			}
			retest(c, c.Param, r.shortened(c.Limit, upTo(maxPart)))
		}
		return true
	})
}

func (r *round) isWide(n *ir.Node) bool {
	return n.Type == ir.I64 && !r.ranges.Of(n).Within(opt.Whole(ir.I32))
}

// shortened appends the test that an I64 is in an interval of 32 bits, and returns it in lanes that narrow.
func (r *round) shortened(x *ir.Node, in opt.Interval) *ir.Node {
	r.guess(r.with(ir.LtU, r.with(ir.Add, x, -in.Lo), in.Hi-in.Lo+1))
	return r.Op(ir.Within, r.Convert(ir.SignExt, ir.I64, r.Convert(ir.Trunc, ir.I32, x)), r.Int(ir.I64, in.Lo), r.Int(ir.I64, in.Hi))
}

func upTo(magnitude int64) opt.Interval { return opt.Interval{Lo: -magnitude, Hi: magnitude} }
