package devapi

import (
	"maps"
	"slices"
	"sync"
)

// Owned is a set of things that their owner must free if nobody else does.
// Its zero value is empty, and safe for many goroutines.
type Owned[T comparable] struct {
	mu  sync.Mutex
	set map[T]struct{}
}

// Add puts x in the set.
func (o *Owned[T]) Add(x T) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.set == nil {
		o.set = map[T]struct{}{}
	}
	o.set[x] = struct{}{}
}

// Remove reports whether x was in the set. Only then may the caller free it.
func (o *Owned[T]) Remove(x T) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, found := o.set[x]
	delete(o.set, x)
	return found
}

// All returns the members.
func (o *Owned[T]) All() []T {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.set))
}
