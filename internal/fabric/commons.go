package fabric

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Commons is memory that all ranks of a small job on one crowded host share. They go through a series of steps together.
// At each, every rank posts once, and may then read what any other has posted. So bytes for many
// readers are written once, and nothing is acknowledged: a rank's next post says that it has read the last step.
//
// One goroutine at a time uses it, from Begin to End.
type Commons struct {
	e      *Endpoint
	opened chan struct{} // closed when this rank has the memory, or never will
	desk   *desk
	stores [][]byte // by rank: where posts too long for a note lie

	mu     sync.Mutex // held from Begin to End
	memory []byte
	file   *os.File

	watch     Channel
	signature Signature
	step      uint64 // of this rank's last post
	digest    uint64
	passed    uint64 // a step that all ranks are known to have posted
	blocks    []block
	lent      uint64 // the step of this call's loan, or 0
	lenders   [MostInCommons]lender
	pages     pageMemo
	stager    stager
	mirrors   []Request
	waiting   []*Request
}

// MostInCommons is the size of the largest job that has a commons.
const MostInCommons = 16

const (
	// mostLead is how many steps a rank may be ahead of another.
	mostLead = 64
	// deskNotes keeps a note until no rank can look for it: one mostLead behind looks twice that far back.
	deskNotes = 4 * mostLead
	noteRoom  = cacheLine - 48
)

// A desk holds the notes. Those of one step lie together, since a rank that has just got its core back misses each page once.
type desk struct {
	notes [deskNotes][MostInCommons]note
	// watchers has, for each rank, a bit for each that may sleep until its next post.
	watchers [MostInCommons]atomic.Uint32
	refusal  atomic.Uint64 // the first step before which a Borrow failed
	// voided has, for each rank that has given up a call midway, the step of its loan in that call.
	voided [MostInCommons]atomic.Uint64
}

// A note is one post. Its step is written last.
type note struct {
	step      atomic.Uint64
	signature Signature
	digest    uint64 // of the signatures of all steps so far
	at, size  uint32 // in the store, if the bytes do not fit inline
	inline    [noteRoom]byte
}

func (d *desk) note(rank int, step uint64) *note { return &d.notes[step%deskNotes][rank] }

// commonsKey names the commons to a peer that is asked for it.
var commonsKey = segmentKey{Team: math.MaxUint64}

// Commons returns the job's commons, or nil. All ranks have one, or none has.
func (e *Endpoint) Commons() *Commons {
	if c := e.commons; c != nil && c.desk != nil {
		return c
	}
	return nil
}

func (e *Endpoint) planCommons() {
	if n := len(e.peers); canShare && e.crowded && !e.roster.NoSharing && e.hostRanks == n && n > 1 && n <= MostInCommons {
		e.commons = &Commons{e: e, opened: make(chan struct{}), mirrors: make([]Request, n), blocks: make([]block, 0, mostLead+1)}
	}
}

// open gets the memory from the parent in the tree, or makes it. If rank 0 cannot, the job does without.
func (c *Commons) open(ctx context.Context) error {
	defer close(c.opened)
	c.mu.Lock()
	defer c.mu.Unlock()
	e, n := c.e, len(c.e.peers)
	size := min(n, MostInCommons/2) * hugePage // large, since each refill of a store costs every rank a turn
	if e.rank == 0 {
		c.memory, c.file, _ = newShared(size)
	} else if err := c.inherit(ctx, size); err != nil {
		return fmt.Errorf("cannot map the memory that the ranks share: %w", err)
	}
	if c.memory == nil {
		return nil
	}
	const page = 4 << 10
	each := (size - int(unsafe.Sizeof(desk{}))) / n &^ (page - 1)
	for rank := range n {
		c.stores = append(c.stores, c.memory[rank*each:][:each])
	}
	c.desk = (*desk)(unsafe.Pointer(&c.memory[n*each]))
	return nil
}

func (c *Commons) inherit(ctx context.Context, size int) error {
	call := c.e.serviceTo(c.e.neighbours[0]).newCall(nil)
	defer call.end()
	call.send(header{kind: kindMap, channel: commonsKey}, nil)
	err := call.wait(ctx, 0)
	if err != nil || call.result == 0 {
		return err
	}
	c.file, call.file = call.file, nil
	c.memory, err = mapShared(c.file, size)
	return err
}

// bequeath answers a child's call for the memory.
func (c *Commons) bequeath(s *service, call uint64) (err error) {
	if c == nil {
		return errors.New("the job has no commons")
	}
	select {
	case <-c.opened:
	case <-c.e.ctx.Done():
		return ErrClosed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := header{kind: kindReply, words: Signature{call}}
	var file *os.File
	if c.file != nil {
		if file, err = duplicate(c.file); err != nil {
			return err
		}
		reply.words[1], reply.words[2] = 1, 1
	}
	s.postFile(reply, nil, file)
	return nil
}

// close follows the end of the endpoint's context, which ends any wait.
func (c *Commons) close() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	unmap(c.memory)
	closeFiles(c.file)
	c.memory, c.file = nil, nil
}

// Begin starts a call, unless the team or the job has failed. A long wait shows as a receive on the
// channel, on which nothing may ever be sent. So it is logged, and ended by a failure, as any other is.
func (c *Commons) Begin(watch Channel, s Signature) error {
	c.mu.Lock()
	if err := c.e.Err(watch.Team); err != nil {
		c.mu.Unlock()
		return err
	}
	c.watch, c.signature, c.lent = watch, s, 0
	return nil
}

// End ends a call that has begun.
func (c *Commons) End() { c.mu.Unlock() }

// Unmatched returns a post of each peer that this rank did not make too. All ranks must have made their last.
func (c *Commons) Unmatched() (messages []Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for rank := 0; rank < len(c.stores) && c.memory != nil; rank++ {
		if m, differs := c.firstDifference(rank); differs {
			messages = append(messages, m)
		}
	}
	return messages
}

// firstDifference returns a peer's earliest post that differs from this rank's, or goes beyond them.
func (c *Commons) firstDifference(peer int) (m Message, found bool) {
	for step := max(c.step, 2*mostLead) - 2*mostLead + 1; step <= c.step+1; step++ {
		theirs := c.desk.note(peer, step)
		if theirs.step.Load() == step && (step > c.step || theirs.signature != c.desk.note(c.e.rank, step).signature) {
			return Message{peer, c.watch, theirs.signature, int(theirs.size)}, true
		}
	}
	return m, false
}
