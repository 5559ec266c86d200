package fabric

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"time"
)

// A RankSet has a bit for each rank of a job with a commons.
type RankSet uint32

func (s RankSet) lowest() int { return bits.TrailingZeros32(uint32(s)) }

// Others returns all ranks but this one.
func (c *Commons) Others() RankSet { return (1<<len(c.stores) - 1) &^ (1 << c.e.rank) }

// MaxPost is the most bytes in one post. It is the same on all ranks.
func (c *Commons) MaxPost() int { return len(c.stores[0]) / 3 &^ (cacheLine - 1) }

// A block is the stretch of this rank's store that a step took.
type block struct {
	step    uint64
	at, end int
}

// Draft returns the room for the bytes of the next post, aligned for any type. It must precede each Post.
// The last step may still be read.
func (c *Commons) Draft(ctx context.Context, size int) ([]byte, error) {
	step := c.step + 1
	if step > c.passed+mostLead {
		if err := c.await(ctx, c.Others(), step-mostLead/2); err != nil {
			return nil, err
		}
	}
	n := c.desk.note(c.e.rank, step)
	if size <= noteRoom {
		n.size = uint32(size)
		return n.inline[:size], nil
	}
	length := (size + cacheLine - 1) &^ (cacheLine - 1)
	at, ok := c.findRoom(length)
	for ; !ok; at, ok = c.findRoom(length) {
		if err := c.await(ctx, c.Others(), c.blocks[0].step+1); err != nil {
			return nil, err
		}
	}
	c.blocks = append(c.blocks, block{step, at, at + length})
	n.at, n.size = uint32(at), uint32(size)
	return c.stores[c.e.rank][at:][:size], nil
}

// Fill copies bytes to the start of some of the draft.
func (c *Commons) Fill(draft, data []byte) { c.stager.copy(draft, data) }

// findRoom uses the store as a ring, but starts it afresh whenever the ranks are in step, so that it stays in the cache.
// There is always room beside a single block.
func (c *Commons) findRoom(length int) (at int, ok bool) {
	read := 0
	for read < len(c.blocks) && c.blocks[read].step < c.passed {
		read++
	}
	if c.blocks = slices.Delete(c.blocks, 0, read); len(c.blocks) == 0 {
		return 0, true
	}
	oldest, newest := c.blocks[0], c.blocks[len(c.blocks)-1]
	switch {
	case newest.at < oldest.at:
		return newest.end, newest.end+length <= oldest.at
	case len(c.blocks) == 1 && length <= oldest.at, newest.end+length > len(c.stores[0]):
		return 0, length <= oldest.at
	}
	return newest.end, true
}

// Post publishes the draft, and so starts the next step.
func (c *Commons) Post() {
	const odd = 0x9e3779b97f4a7c15
	c.step++
	n, s := c.desk.note(c.e.rank, c.step), &c.signature
	c.digest = bits.RotateLeft64((c.digest^s[0])*odd, 31) + (s[1]*odd ^ s[2])
	n.signature[0], n.signature[1], n.signature[2], n.digest = s[0], s[1], s[2], c.digest
	orderForRaceDetector()
	n.step.Store(c.step)
	if watchers := &c.desk.watchers[c.e.rank]; watchers.Load() != 0 {
		c.stir(RankSet(watchers.Swap(0)))
	}
}

func (c *Commons) stir(watchers RankSet) {
	e := c.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for ; watchers != 0 && e.err == nil; watchers &= watchers - 1 {
		l := e.linkTo(watchers.lowest())
		l.reply(kindStir, 0)
		l.settle()
	}
}

// Await returns when the ranks have posted at this step. If one has made other calls than this rank, the error is a *MismatchError.
func (c *Commons) Await(ctx context.Context, ranks RankSet) error { return c.await(ctx, ranks, c.step) }

// Read returns some bytes of an awaited rank's post. They are valid until the next Post.
func (c *Commons) Read(rank, offset, size int) []byte {
	n := c.desk.note(rank, c.step)
	if n.size <= noteRoom {
		return n.inline[offset:][:size]
	}
	return c.stores[rank][n.at:][:n.size][offset:][:size]
}

func (c *Commons) await(ctx context.Context, ranks RankSet, step uint64) error {
	const quickTurns = 4 // most waits end within these, which spare the look at the clock
	var pace backoff
	for missing, turn := c.missing(ranks, step), 0; missing != 0; missing, turn = c.missing(missing, step), turn+1 {
		if turn < quickTurns && !c.e.inProcess {
			yieldCPU()
		} else if !pace.pause(c.e, c.e.inProcess) {
			if err := c.sleep(ctx, missing, step); err != nil {
				return err
			}
		}
	}
	orderForRaceDetector()
	mine := c.desk.note(c.e.rank, step)
	for rest := ranks; rest != 0; rest &= rest - 1 {
		if theirs := c.desk.note(rest.lowest(), step); theirs.digest != mine.digest || !sameWords(&theirs.signature, &mine.signature) {
			m, _ := c.firstDifference(rest.lowest())
			return &MismatchError{m, c.signature, int(mine.size)}
		}
	}
	if ranks == c.Others() {
		c.passed = max(c.passed, step)
	}
	return nil
}

func sameWords(a, b *Signature) bool { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] }

// missing returns those of the ranks that have yet to post at a step.
func (c *Commons) missing(ranks RankSet, step uint64) RankSet {
	for rest := ranks; rest != 0; rest &= rest - 1 {
		if c.desk.note(rest.lowest(), step).step.Load() == step {
			ranks &^= rest & -rest
		}
	}
	return ranks
}

// sleep keeps the links moving until one of the ranks posts.
func (c *Commons) sleep(ctx context.Context, ranks RankSet, step uint64) error {
	e, me := c.e, uint32(1)<<c.e.rank
	c.waiting = c.waiting[:0]
	for rest := ranks; rest != 0; rest &= rest - 1 {
		r := &c.mirrors[rest.lowest()]
		r.Peer, r.Channel, r.Signature = rest.lowest(), c.watch, c.signature
		e.Recv(r)
		c.waiting = append(c.waiting, r)
	}
	var failure error
	err := e.drive(ctx, time.Time{}, c.waiting, func() bool {
		for _, r := range c.waiting {
			if watchers := &c.desk.watchers[r.Peer]; watchers.Load()&me == 0 {
				watchers.Or(me) // again, if it has posted an earlier step
			}
		}
		if c.missing(ranks, step) != ranks {
			return true
		}
		failure = firstFailure(c.waiting)
		return failure != nil
	})
	for _, r := range c.waiting {
		c.desk.watchers[r.Peer].And(^me)
		e.Cancel(r)
	}
	return cmp.Or(failure, err)
}
