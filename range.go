package volley

// A Range is the box of items that a launch runs.
type Range struct {
	size, origin Index
	device       Device
}

// Device runs launches.
type Device interface{ Name() string }

// Over returns a range of one to three sizes, X first.
func Over(size ...int) Range { return Range{size: index(size, 1)} }

// From sets the first item's X, Y and Z.
func (r Range) From(origin ...int) Range { r.origin = index(origin, 0); return r }

// On chooses the device.
func (r Range) On(d Device) Range { r.device = d; return r }

// Item returns the item at the given place.
func (r Range) Item(at ...int) Item {
	i := index(at, 0)
	return Item{X: i.X, Y: i.Y, Z: i.Z, size: r.size}
}

func index(values []int, missing int) Index {
	axes := [3]int{missing, missing, missing}
	copy(axes[:], values)
	return Index{axes[0], axes[1], axes[2]}
}
