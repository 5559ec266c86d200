// Package flat makes collectives on a job's commons, where every rank reads straight from every other.
//
// Where ranks outnumber cores nothing overlaps, so a call costs the turns and the copies of all its ranks together. Here a rank
// needs one turn to post and one to read, and writes once for all its readers, which a table of messages cannot say.
package flat

import (
	"context"

	"github.com/volley-hpc/volley/internal/combine"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/schedule"
)

// A Team is one rank's means to make flat collectives with all the others.
type Team struct {
	commons  *fabric.Commons
	me, size int
	folder   folder
	total    []byte   // of a part, on a rank that has no dst
	parts    [][]byte // for borrowed terms, and their subtotals
}

// New returns a rank's team, or nil if the job has no commons or spans NUMA regions, whose trees must be followed.
func New(e *fabric.Endpoint, layout *schedule.Layout) *Team {
	if e.Commons() == nil || layout.Members(schedule.InHost) > 1 {
		return nil
	}
	return &Team{commons: e.Commons(), me: e.Rank(), size: e.Size(), folder: newFolder(e.Size())}
}

// A Plan is a call that is ready to run.
type Plan struct {
	team     *Team
	run      func(p *Plan, ctx context.Context, dst, src []byte) error
	root     int // or everyone
	bytes    int // in the vector, or in one block
	unit     int
	combiner combine.Combiner
}

// everyone is the root of a call that leaves its result on all ranks.
const everyone = -1

// largestElement keeps many elements in a tile.
const largestElement = 1 << 10

// Plan returns the plan for a call, or nil if a table does it better. All ranks decide alike.
func (t *Team) Plan(c schedule.Call, combiner combine.Combiner) *Plan {
	p := &Plan{team: t, root: c.Root, bytes: c.Count * c.Unit, unit: c.Unit, combiner: combiner}
	switch c.Op {
	case schedule.Barrier:
		p.run = (*Plan).barrier
	case schedule.Broadcast:
		p.run = (*Plan).broadcast
	case schedule.Reduce:
		p.run = p.chooseReduction()
	case schedule.AllReduce:
		p.root = everyone
		p.run = p.chooseReduction()
	case schedule.AllGather:
		p.run = (*Plan).allGather
	case schedule.AllToAll:
		if p.run = (*Plan).allToAll; p.bytes >= longBlock {
			p.run = (*Plan).allToAllBorrowed
		}
	}
	if p.run == nil || c.Ordered || c.Counts != nil || c.Unit > largestElement || p.bytes == 0 && c.Op != schedule.Barrier {
		return nil
	}
	return p
}

// Run makes the call. The buffers are those of its table, and must not overlap unless a reduction's are the same.
// A long wait shows as a receive on the channel.
func (p *Plan) Run(ctx context.Context, watch fabric.Channel, s fabric.Signature, dst, src []byte) error {
	c := p.team.commons
	if err := c.Begin(watch, s); err != nil {
		return err
	}
	defer c.End()
	err := p.run(p, ctx, dst, src)
	if err != nil {
		c.Fail()
	}
	return err
}

// post makes a step: it posts a copy of some bytes, and waits for some ranks' posts.
func (t *Team) post(ctx context.Context, data []byte, awaited fabric.RankSet) error {
	draft, err := t.commons.Draft(ctx, len(data))
	if err != nil {
		return err
	}
	t.commons.Fill(draft, data)
	return t.publish(ctx, awaited)
}

// publish is post for a draft that has been filled. The peers wait for it, so it goes before the look at the context.
func (t *Team) publish(ctx context.Context, awaited fabric.RankSet) error {
	t.commons.Post()
	if err := ctx.Err(); err != nil || awaited == 0 {
		return err
	}
	return t.commons.Await(ctx, awaited)
}

// other returns the ith rank after this one.
func (t *Team) other(i int) int {
	if rank := t.me + i; rank < t.size {
		return rank
	}
	return t.me + i - t.size
}

// window returns up to n bytes from an offset on.
func window(b []byte, at, n int) []byte { return b[min(at, len(b)):min(at+n, len(b))] }

func (p *Plan) barrier(ctx context.Context, _, _ []byte) error {
	return p.team.post(ctx, nil, p.team.commons.Others())
}

// earlyPiece is the size of the posts of a call in which some ranks only read, and so can start before the writers end.
// Any commons has room for it.
const earlyPiece = 128 << 10

func (p *Plan) broadcast(ctx context.Context, buf, _ []byte) (err error) {
	t := p.team
	for at := 0; at < len(buf) && err == nil; at += earlyPiece {
		if piece := window(buf, at, earlyPiece); t.me == p.root {
			err = t.post(ctx, piece, 0)
		} else if err = t.post(ctx, nil, 1<<p.root); err == nil {
			copy(piece, t.commons.Read(p.root, 0, len(piece)))
		}
	}
	return err
}

func (p *Plan) allGather(ctx context.Context, dst, src []byte) error {
	t := p.team
	size := t.commons.MaxPost()
	for at := 0; at < len(src); at += size {
		piece := window(src, at, size)
		draft, err := t.commons.Draft(ctx, len(piece))
		if err != nil {
			return err
		}
		t.commons.Fill(draft, piece)
		if err := p.trade(ctx, dst[at:], piece, 0); err != nil {
			return err
		}
	}
	return nil
}

// allToAll posts a piece of each other rank's block, in the order in which they follow this rank.
func (p *Plan) allToAll(ctx context.Context, dst, src []byte) error {
	t := p.team
	size := t.commons.MaxPost() / (t.size - 1) &^ (alignment - 1)
	for at := 0; at < p.bytes; at += size {
		n := min(size, p.bytes-at)
		draft, err := t.commons.Draft(ctx, n*(t.size-1))
		if err != nil {
			return err
		}
		for i := 1; i < t.size; i++ {
			t.commons.Fill(draft[(i-1)*n:], src[t.other(i)*p.bytes+at:][:n])
		}
		if err := p.trade(ctx, dst[at:], src[t.me*p.bytes+at:][:n], n); err != nil {
			return err
		}
	}
	return nil
}

// trade publishes the draft, and copies a piece from each rank to the start of its block in dst.
// The pieces of a post, for the ranks that follow its writer, are a stride apart.
func (p *Plan) trade(ctx context.Context, dst, own []byte, stride int) error {
	t := p.team
	if err := t.publish(ctx, 0); err != nil {
		return err
	}
	copy(dst[t.me*p.bytes:], own)
	if err := t.commons.Await(ctx, t.commons.Others()); err != nil {
		return err
	}
	for i := 1; i < t.size; i++ {
		copy(dst[t.other(i)*p.bytes:], t.commons.Read(t.other(i), (t.size-i-1)*stride, len(own)))
	}
	return nil
}
