//go:build race

package fabric

import "sync/atomic"

var order atomic.Uint64

// orderForRaceDetector stands in for the atomics on shared memory and the raw calls on sockets, which
// the detector does not see. Without it, ranks in one process would seem to race across a barrier.
func orderForRaceDetector() { order.Add(1) }
