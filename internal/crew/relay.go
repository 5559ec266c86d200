package crew

import (
	"slices"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
)

// A relay gathers the reports of a rank and of those below it in the tree. It never waits,
// so a rank goes on to the next command while its children finish the last.
type relay struct {
	link *link
	// deliver takes a command that the whole branch has finished, and the letter of its reports in rank order.
	deliver func(c *command, letter []byte)

	mu       sync.Mutex
	open     []*command // that this rank has finished, oldest first
	children []*mailbox
	heard    [][]reader // for each child, its letters about the first open commands
	sending  []*fabric.Request
}

func newRelay(l *link, deliver func(*command, []byte)) *relay {
	r := &relay{link: l, deliver: deliver, heard: make([][]reader, len(l.children))}
	for _, child := range l.children {
		r.children = append(r.children, l.mailbox(child.First, reports))
	}
	return r
}

// add takes a command that this rank has finished.
func (r *relay) add(c *command) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(r.open, c)
}

// toParent is how ranks other than 0 deliver.
func (r *relay) toParent(letter []byte) {
	r.sending = r.link.post(r.sending, r.link.parent, reports, letter)
}

// advance delivers what it can, and appends the requests that hold up the rest.
func (r *relay) advance(pending []*fabric.Request) ([]*fabric.Request, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	complete := len(r.open)
	for i, child := range r.children {
		for len(r.heard[i]) < len(r.open) {
			body, ok, err := child.take()
			if err != nil {
				return nil, err
			} else if !ok {
				pending = append(pending, child.request)
				break
			}
			r.heard[i] = append(r.heard[i], body)
		}
		complete = min(complete, len(r.heard[i]))
	}
	for n, c := range r.open[:complete] {
		letter := c.report.append(newLetter())
		for _, heard := range r.heard {
			letter = append(letter, heard[n]...)
		}
		r.deliver(c, letter)
	}
	r.open = slices.Delete(r.open, 0, complete)
	for i := range r.heard {
		r.heard[i] = slices.Delete(r.heard[i], 0, complete)
	}
	r.sending = slices.DeleteFunc(r.sending, (*fabric.Request).Done) // a lost parent is noticed by the wait for commands
	return append(pending, r.sending...), nil
}

// abandon forgets the open commands, which will never be delivered.
func (r *relay) abandon() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = nil
}

// wait returns when some requests are done. It relays reports meanwhile, since rank 0
// may need those before it can send what the requests are for.
func (m *member) wait(requests ...*fabric.Request) error {
	for rest := requests; len(rest) > 0; {
		if rest[0].Done() {
			rest = rest[1:]
			continue
		}
		pending, err := m.relay.advance(nil)
		if err != nil || len(pending) == 0 {
			break // whatever has failed the relay fails the requests too
		}
		if _, err := m.link.WaitAny(m.ctx, time.Time{}, append(pending, rest[0])...); err != nil {
			break
		}
	}
	return m.link.Wait(m.ctx, requests...)
}

// await returns the body of a mailbox's next letter.
func (m *member) await(box *mailbox) (reader, error) {
	for {
		if body, ok, err := box.take(); ok || err != nil {
			return body, err
		}
		if err := m.wait(box.request); err != nil {
			return nil, err
		}
	}
}
