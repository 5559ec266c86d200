package abi

import "unsafe"

// A Member is what an item of the Go function knows of its work-group.
type Member struct {
	// Origin is the range's. It serves only an item that is alone in its group.
	Origin [3]int
	// Local is the item's place in its group, and Group the group's in the range.
	Local, Group [3]int
	// Barrier waits for the rest of the group. It is nil for an item that is alone.
	Barrier func()
}

// A Window is the last field in the argument block of a kernel that has both
// work-groups and a reduction. One entry runs the groups and leaves each item's
// total there; a second, without groups, reads those and reduces them as usual.
type Window struct {
	// Totals is the header of a slice of totals. With height the Y of a group's shape,
	// an item's is number (Z*height + Y)*Width + X - First, in arithmetic that wraps.
	Totals       unsafe.Pointer
	Len, Cap     int
	Width, First int
}

// Offsets of Window's fields on 64-bit machines.
const (
	WindowWidth = 24
	WindowFirst = 32
)
