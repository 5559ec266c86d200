package region

import "github.com/volley-hpc/volley/driver"

// Interior peels a box that [Cut] made from a whole launch. It returns a large inner box
// that does not wait, which is empty if there is none, and the edges that are left.
// All are made of whole work-groups and whole grains.
func Interior(k *driver.Kernel, size [3]int, part driver.Box, grain driver.Grain, waits func(driver.Box) bool) (inner driver.Box, edges []driver.Box) {
	if !waits(part) {
		return part, nil
	}
	axis := 2
	for axis > 0 && part.Size(axis) == size[axis] {
		axis--
	}
	unit := leastUnit(k, size, grain, axis)
	if aligned := lcm(unit, 64); axis == 0 && part.Size(0) >= 16*aligned {
		unit = aligned
	}
	units := (part.Size(axis)-1)/unit + 1
	peel := func(low, high int) driver.Box {
		box := part
		if box.Min[axis] += low * unit; high > 0 {
			box.Max[axis] = part.Min[axis] + (units-high)*unit
		}
		return box
	}
	thickest := units / 3
	if thickest == 0 || waits(peel(thickest, thickest)) {
		return driver.Box{}, []driver.Box{part}
	}
	thickness := 1
	for waits(peel(thickness, thickness)) {
		thickness = min(2*thickness, thickest)
	}
	for _, inner = range []driver.Box{peel(0, thickness), peel(thickness, 0), peel(thickness, thickness)} {
		if !waits(inner) {
			break
		}
	}
	low, high := part, part
	low.Max[axis], high.Min[axis] = inner.Min[axis], inner.Max[axis]
	for _, edge := range []driver.Box{low, high} {
		if edge.Items() > 0 {
			edges = append(edges, edge)
		}
	}
	return inner, edges
}
