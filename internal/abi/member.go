package abi

// A Member is what an item of the Go function knows of its work-group.
type Member struct {
	// Origin is the range's. It serves only an item that is alone in its group.
	Origin [3]int
	// Local is the item's place in its group, and Group the group's in the range.
	Local, Group [3]int
	// Barrier waits for the rest of the group. It is nil for an item that is alone.
	Barrier func()
}
