package volley

import (
	"sync/atomic"

	"github.com/volley-hpc/volley/internal/abi"
)

// Local is the type of a parameter that the items of one work-group share. It is
// zero at the group's start, and callers of the launcher do not pass it.
type Local[T any] = *T

// Local returns the item's place within its work-group. Without group=, each
// item is alone in its group.
func (it Item) Local() Index {
	if it.member == nil {
		return Index{}
	}
	return indexOf(it.member.Local)
}

// Group returns the place of the item's work-group, counted in groups from the
// range's origin.
func (it Item) Group() Index {
	switch m := it.member; {
	case m == nil:
		return Index{it.X, it.Y, it.Z}
	case m.Barrier == nil:
		return Index{it.X - m.Origin[0], it.Y - m.Origin[1], it.Z - m.Origin[2]}
	}
	return indexOf(it.member.Group)
}

// Barrier waits until the whole work-group has arrived, and makes its writes
// visible to it. Either every item of a group reaches a barrier or none does.
func (it Item) Barrier() {
	if it.member != nil && it.member.Barrier != nil {
		it.member.Barrier()
	}
}

// Fence orders the item's memory accesses: other items see those before it first.
func (it Item) Fence() {
	var word atomic.Int32
	word.Add(1)
}

// As is for package launch. It returns the item as a member of a work-group.
func (it Item) As(m *abi.Member) Item {
	it.member = m
	return it
}

func indexOf(place [3]int) Index { return Index{place[0], place[1], place[2]} }
