package region

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

const (
	// fineness is how many steps a share is measured in. Steps are powers of two for
	// every kernel, so that those that reduce and those that do not cut a range alike.
	fineness = 128
	// enough is how many steps each share must have for an axis to be cut in
	// preference to those within it.
	enough = 4
)

// WholeGrain returns the grain of a launch that is not divided.
func WholeGrain(k *driver.Kernel, size [3]int) driver.Grain {
	if k.Reduction != nil && k.Reduction.AlongX {
		return driver.Grain{Width: size[0], Rows: 1}
	}
	return driver.Grain{Width: size[0], Rows: size[1] * size[2]}
}

// GrainFor returns a grain with which a range can be cut into so many shares.
func GrainFor(k *driver.Kernel, size [3]int, shares int) driver.Grain {
	g := driver.Grain{Width: size[0], Rows: 1}
	if k.Reduction == nil {
		return g
	}
	block, group := abi.BlockSize(size[0], cmp.Or(k.Reduction.Lanes, 32)), max(k.Group[0], 1)
	narrow := max(block, step(size[0], shares), group)
	switch rows := size[1] * size[2]; {
	case rows < enough*shares && size[0]/narrow > rows && narrow%group == 0 && narrow%block == 0:
		g.Width = narrow
	case k.Reduction.AlongX:
	case size[2] == 1:
		g.Rows = step(size[1], shares)
	case size[2] >= enough*shares:
		g.Rows = (size[1] & -size[1]) * step(size[2], shares)
	}
	return g
}

func step(length, shares int) int { return 1 << (bits.Len(uint(length/fineness/shares)|1) - 1) }

// Cut divides a part of a launch along one axis, into boxes of whole work-groups and
// whole grains whose sizes follow the weights. There is a box for each weight, in
// the order of the items. One is empty only if its weight is 0, or there are too few
// groups or grains to go round.
func Cut(k *driver.Kernel, size [3]int, part driver.Box, grain driver.Grain, weights []float64) []driver.Box {
	return cut(k, size, part, grain, weights, enough)
}

// Halve is Cut in two, along the outermost axis that allows it. That narrows most
// the span of memory which each half touches.
func Halve(k *driver.Kernel, size [3]int, part driver.Box, grain driver.Grain) []driver.Box {
	return cut(k, size, part, grain, []float64{1, 1}, 1)
}

func cut(k *driver.Kernel, size [3]int, part driver.Box, grain driver.Grain, weights []float64, enough int) []driver.Box {
	var total float64
	shares := 0
	for _, w := range weights {
		if total += w; w > 0 {
			shares++
		}
	}
	axis, unit := chooseAxis(k, size, part, grain, shares, enough)
	units := (part.Size(axis)-1)/unit + 1
	boxes := make([]driver.Box, len(weights))
	var sum float64
	start := 0
	for i, w := range weights {
		end := start
		if sum += w; w > 0 {
			shares--
			end = int(min(math.Round(sum/total*float64(part.Size(axis))/float64(unit)), float64(units)))
			if end = min(max(min(end, units-shares), start+1), units); shares == 0 {
				end = units
			}
		}
		at := func(n int) int {
			if n == units {
				return part.Max[axis]
			}
			return part.Min[axis] + n*unit
		}
		boxes[i] = part
		boxes[i].Min[axis], boxes[i].Max[axis], start = at(start), at(end), end
	}
	return boxes
}

// chooseAxis prefers the outermost axis, whose slabs are contiguous in memory.
func chooseAxis(k *driver.Kernel, size [3]int, part driver.Box, grain driver.Grain, shares, enough int) (axis, unit int) {
	most := 0
	for candidate := 2; candidate >= 0 && most < enough*shares; candidate-- {
		length := part.Size(candidate)
		u := leastUnit(k, size, grain, candidate)
		if u < length {
			u *= max(step(length, shares)/(u&-u), 1)
		}
		if units := (length-1)/u + 1; units > most {
			axis, unit, most = candidate, u, units
		}
	}
	return axis, unit
}

// leastUnit returns the length that the distance between cuts must be a multiple of.
func leastUnit(k *driver.Kernel, size [3]int, grain driver.Grain, axis int) int {
	group := max(k.Group[axis], 1)
	switch {
	case k.Reduction == nil:
		return group
	case axis == 0:
		return lcm(group, grain.Width)
	case axis == 2:
		return lcm(group, grain.Rows/gcd(grain.Rows, size[1]))
	case grain.Rows == 1 || size[2] == 1:
		return lcm(group, grain.Rows)
	}
	return size[1]
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func lcm(a, b int) int { return a / gcd(a, b) * b }

// CopyTotals puts the totals of a box in their places among those of a box around it.
// Each is of the given size in bytes.
func CopyTotals(dst []byte, outer driver.Box, src []byte, inner driver.Box, grain driver.Grain, size int) {
	row := func(y, z int) int { return (z-outer.Min[2])*outer.Size(1) + y - outer.Min[1] }
	if grain.Rows > 1 {
		copy(dst[row(inner.Min[1], inner.Min[2])/grain.Rows*size:], src)
		return
	}
	column, length := (inner.Min[0]-outer.Min[0])/grain.Width, grain.Across(inner)*size
	for z := inner.Min[2]; z < inner.Max[2]; z++ {
		for y := inner.Min[1]; y < inner.Max[1]; y++ {
			copy(dst[(row(y, z)*grain.Across(outer)+column)*size:], src[:length])
			src = src[length:]
		}
	}
}
