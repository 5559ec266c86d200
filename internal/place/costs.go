package place

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/volley-hpc/volley/driver"
)

// nanos is a time that is estimated.
type nanos float64

// A link is one direction between the host and an engine.
type link struct{ picosPerByte atomic.Int64 }

// Guesses that serve until something has been measured.
const (
	transferLatency nanos = 10_000
	launchLatency   nanos = 15_000
	guessedPicos          = 80 // for each byte
)

func (k *link) record(bytes int64, elapsed time.Duration) {
	const telling = 256 << 10 // a shorter transfer is mostly latency
	if bytes >= telling {
		k.picosPerByte.Store(int64(smooth(nanos(k.picosPerByte.Load()), 1e3*nanos(elapsed)/nanos(bytes))) + 1)
	}
}

func (k *link) predict(bytes int64) nanos {
	picos := k.picosPerByte.Load()
	if bytes == 0 {
		return 0
	} else if picos == 0 {
		picos = guessedPicos
	}
	return transferLatency + nanos(bytes)*nanos(picos)*1e-3
}

// smooth believes a faster time at once, and a slower one by degrees, since
// interference only ever slows things down.
func smooth(old, sample nanos) nanos {
	if old == 0 || sample < old {
		return sample
	}
	return old + (sample-old)/4
}

// A mode says what a measured time includes.
type mode uint8

const (
	resident mode = iota // the items alone
	plain                // and the transfers of plain slices, both ways
)

// costs are what has been learned of one worker.
type costs struct {
	kernels [2]sync.Map  // by mode, the *history of each *driver.Kernel
	fastest atomic.Int64 // of any launch, which bounds the latency
}

// A history is how one kernel has fared on one worker.
type history struct {
	mu sync.Mutex
	// samples holds the latest of each size of launch, by factors of four.
	samples [32]struct{ items, time nanos }
	// elsewhere is the time spent on other workers since it last ran here. Once that is
	// patience times what it would take here, it is tried again.
	elsewhere, patience nanos
	// regret is the time that would have been saved if the data had been here. Once it
	// is caution times the price of bringing the data, that is paid.
	regret, caution nanos
	moved           bool // the data was brought for the last launch
}

func (c *costs) history(k *driver.Kernel, m mode) *history {
	h, ok := c.kernels[m].Load(k)
	if !ok {
		h, _ = c.kernels[m].LoadOrStore(k, &history{patience: 2, caution: 1})
	}
	return h.(*history)
}

func sizeClass(items int64) int { return bits.Len64(uint64(items)) / 2 }

func (c *costs) record(k *driver.Kernel, m mode, items int64, elapsed time.Duration) {
	if fastest := c.fastest.Load(); fastest == 0 || int64(elapsed) < fastest {
		c.fastest.Store(int64(elapsed))
	}
	h := c.history(k, m)
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.samples[sizeClass(items)]
	if s.items != 0 {
		s.time *= nanos(items) / s.items
	}
	s.items, s.time = nanos(items), smooth(s.time, nanos(max(elapsed, 1)))
}

// shun makes launches of a size look too slow ever to be tried again.
func (h *history) shun(items int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &h.samples[sizeClass(items)]
	s.items, s.time = nanos(items), nanos(time.Hour)
}

// timed runs a part of a launch and records its time.
func (w *worker) timed(k *driver.Kernel, m mode, part driver.Box, run func() error) error {
	start := time.Now()
	err := run()
	if err == nil {
		w.costs.record(k, m, part.Items(), time.Since(start))
	}
	return err
}

// latency is the part of a launch's time that does not grow with its items.
func (w *worker) latency() nanos {
	if w.memory == nil {
		return 0
	}
	if fastest := nanos(w.costs.fastest.Load()); fastest > 0 {
		return min(fastest, 4*launchLatency)
	}
	return launchLatency
}

// predict scales the sample of the nearest size, if there is any. The history is locked.
func (h *history) predict(items int64, latency nanos) (_ nanos, known bool) {
	class := sizeClass(items)
	for distance := range len(h.samples) {
		for _, i := range [...]int{class + distance, class - distance} {
			if i >= 0 && i < len(h.samples) && h.samples[i].items != 0 {
				s := h.samples[i]
				latency = min(latency, s.time)
				return latency + (s.time-latency)*nanos(items)/s.items, true
			}
		}
	}
	return latency, false
}
