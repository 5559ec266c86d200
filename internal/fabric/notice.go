package fabric

import (
	"fmt"
	"slices"
	"sync"
)

// A Topic selects the handler of a notice.
type Topic uint8

type notice struct {
	from int
	body []byte
}

type noticeBoard struct {
	mu       sync.Mutex
	handlers map[Topic]func(int, []byte)
	kept     map[Topic][]notice
}

// Notify sends up to 64 KiB out of band, in order, without blocking.
func (e *Endpoint) Notify(peer int, topic Topic, body []byte) {
	switch {
	case len(body) > maxNotice:
		panic(fmt.Sprintf("fabric: a notice of %d bytes", len(body)))
	case peer == e.rank:
		e.notices.deliver(topic, peer, body)
	default:
		e.serviceTo(peer).post(header{kind: kindNotice, words: Signature{uint64(topic)}}, body)
	}
}

// Handle sets the handler of a topic, and gives it the notices that have come so far. It runs
// on a goroutine of the endpoint's, even while the program is busy, and must not block.
func (e *Endpoint) Handle(topic Topic, handler func(from int, body []byte)) {
	b := &e.notices
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.handlers == nil {
		b.handlers = map[Topic]func(int, []byte){}
	}
	b.handlers[topic] = handler
	for _, n := range b.kept[topic] {
		handler(n.from, n.body)
	}
	delete(b.kept, topic)
}

func (b *noticeBoard) deliver(topic Topic, from int, body []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if handler := b.handlers[topic]; handler != nil {
		handler(from, slices.Clone(body))
		return
	}
	if b.kept == nil {
		b.kept = map[Topic][]notice{}
	}
	b.kept[topic] = append(b.kept[topic], notice{from, slices.Clone(body)})
}
