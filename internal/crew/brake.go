package crew

import (
	"context"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
)

// grace is how long a rank may compute once another has faulted, in case it holds an
// earlier fault. It counts from when the rank starts, which may be much later.
const grace = 250 * time.Millisecond

// A brake stops a member's work on a command, now or when the command comes.
type brake struct {
	mu        sync.Mutex
	running   int64 // the serial number of the latest command begun
	computing bool
	interrupt context.CancelFunc
	// These hold commands that have not begun, and that have not begun to compute.
	cancelled, doomed map[int64]bool
}

func newBrake() brake { return brake{cancelled: map[int64]bool{}, doomed: map[int64]bool{}} }

func (b *brake) begin(job context.Context, serial int64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(job)
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.doomed, b.running)
	if b.running, b.computing, b.interrupt = serial, false, cancel; b.cancelled[serial] {
		delete(b.cancelled, serial)
		cancel()
	}
	return ctx, cancel
}

// compute notes that the running command's items are starting.
func (b *brake) compute() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.computing = true; b.doomed[b.running] {
		delete(b.doomed, b.running)
		time.AfterFunc(grace, b.interrupt)
	}
}

func (b *brake) apply(topic fabric.Topic, serial int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch now := serial == b.running; {
	case serial < b.running:
	case topic == topicCancel && now:
		b.interrupt()
	case topic == topicCancel:
		b.cancelled[serial] = true
	case now && b.computing:
		time.AfterFunc(grace, b.interrupt)
	default:
		b.doomed[serial] = true
	}
}

// stop applies the brake here and, if asked, on the ranks below.
func (m *member) stop(topic fabric.Topic, serial int64, below bool) {
	m.brake.apply(topic, serial)
	if below {
		for _, child := range m.link.children {
			m.link.notify(child.First, topic, serial)
		}
	}
}
