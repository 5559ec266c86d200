package pgas

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/internal/combine"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/schedule"
)

// collectiveTag marks the channel of a team's collectives. Users' tags are not negative.
const collectiveTag = -1

// watchTag marks a channel on which nothing is ever sent. A wait for anything but a message is mirrored there as a receive.
const watchTag = collectiveTag - 1

func (t *Team) watchChannel() fabric.Channel { return fabric.Channel{Team: t.id, Tag: watchTag} }

// A program is a row whose spans are in bytes, and whose peers are ranks of the job.
type program struct {
	steps   []step
	scratch int
	unit    int
	oneWay  bool // no step receives
}

type step struct {
	schedule.Step
	schedule.Needs
}

func (t *Team) compile(row schedule.Row, unit int) program {
	p := program{steps: make([]step, len(row.Steps)), scratch: row.Scratch * unit, unit: max(unit, 1), oneWay: true}
	for i, s := range row.Steps {
		s.Peer, p.oneWay = t.members[s.Peer], p.oneWay && !s.Receives()
		for _, span := range []*schedule.Span{&s.To, &s.From, &s.With} {
			if span.At, span.Len = span.At*unit, span.Len*unit; span.Len == 0 {
				span.At = 0 // so that it points within its buffer
			}
		}
		p.steps[i] = step{s, row.Needs(i)}
	}
	return p
}

// An executor runs one program at a time. It keeps what it allocates for the next.
type executor struct {
	buffers   [schedule.Scratch + 1][]byte
	combiner  combine.Combiner
	signature fabric.Signature
	scratch   []uint64

	// The transfers in flight come first. requests[i] is the request of transfers[i].
	transfers []*transfer
	requests  []*fabric.Request
	flying    int
}

// A transfer is a step's message.
type transfer struct {
	fabric.Request
	step  int
	merge fabric.Merge
}

// Consume implements [fabric.Sink].
func (x *transfer) Consume(offset int, piece []byte) {
	x.merge.Apply(x.Data[offset:][:len(piece)], x.merge.With[offset:][:len(piece)], piece)
}

// keptScratch is the most scratch that a team keeps, in bytes. More comes from largeScratch, which the garbage collector may empty.
const keptScratch = 1 << 20

var largeScratch = sync.Pool{New: func() any { return new([]uint64) }}

// borrow returns a buffer that suits n bytes of scratch.
func (x *executor) borrow(n int) *[]uint64 {
	if n > keptScratch {
		return largeScratch.Get().(*[]uint64)
	}
	return &x.scratch
}

func (x *executor) giveBack(words *[]uint64) {
	if words != &x.scratch {
		largeScratch.Put(words)
	}
}

// reserve returns n aligned bytes of a buffer, which it enlarges if need be.
func reserve(words *[]uint64, n int) []byte {
	if 8*len(*words) < n {
		*words = make([]uint64, (n+n/8)/8+1)
	}
	return bytesOf(*words)[:n]
}

func overlap(a, b []byte) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return max(x, y) < min(x+uintptr(len(a)), y+uintptr(len(b)))
}

var errPanicked = errors.New("the function of a reduction panicked")

// execute runs a program, with t.mu held. When it returns, nothing touches dst or src any more.
func (t *Team) execute(ctx context.Context, p *program, s fabric.Signature, dst, src []byte, c combine.Combiner) error {
	x, staged := &t.executor, 0
	if overlap(dst, src) {
		staged = len(src)
	}
	if n := p.scratch + staged; n > 0 {
		words := x.borrow(n)
		defer x.giveBack(words)
		x.buffers[schedule.Scratch] = reserve(words, n)
	}
	if staged > 0 {
		src = append(x.buffers[schedule.Scratch][:p.scratch], src...)[p.scratch:]
	}
	x.buffers[schedule.Dst], x.buffers[schedule.Src] = dst, src
	return t.runGuarded(ctx, p, 0, s, c)
}

// executeFlat is execute for a call on the commons.
func (t *Team) executeFlat(ctx context.Context, p *plan, s fabric.Signature, dst, src []byte) error {
	if x := &t.executor; p.key.inPlace {
		src = dst
	} else if overlap(dst, src) {
		words := x.borrow(len(src))
		defer x.giveBack(words)
		src = append(reserve(words, len(src))[:0], src...)
	}
	return p.flat.Run(ctx, t.watchChannel(), s, dst, src)
}

// runGuarded runs the steps from head on. It leaves no transfer in flight, even if a step fails or panics.
func (t *Team) runGuarded(ctx context.Context, p *program, head int, s fabric.Signature, c combine.Combiner) error {
	x, returned := &t.executor, false
	x.combiner, x.signature = c, s
	defer func() {
		if !returned {
			t.ep.Revoke(t.id, errPanicked)
		}
		for x.flying > 0 {
			t.ep.Cancel(x.requests[0])
			x.land(0)
		}
		x.buffers = [len(x.buffers)][]byte{}
	}()
	err := t.ep.Err(t.id)
	if err == nil {
		err = t.runSteps(ctx, p, head)
	}
	if err != nil {
		err = t.revoke(s, err) // first, so that the peers hear the cause and not its effects
	}
	returned = true
	return err
}

// runSteps starts each step as soon as its needs are met. Bit d of started and of ended stands for step head+d.
func (t *Team) runSteps(ctx context.Context, p *program, head int) error {
	x := &t.executor
	var started, ended uint64
	for {
		visible := min(schedule.Window, len(p.steps)-head)
		for waiting := ^started & (1<<visible - 1); waiting != 0; waiting &= waiting - 1 {
			d := uint(bits.TrailingZeros64(waiting))
			s := &p.steps[head+int(d)]
			if s.Ended>>(schedule.Window-d)&^ended|s.Started>>(schedule.Window-d)&^started != 0 {
				continue
			}
			started |= 1 << d
			if t.start(p, head+int(d)) {
				ended |= 1 << d
			}
		}
		landed, err := x.sweep(head)
		if err != nil {
			return err
		}
		ended |= landed
		n := bits.TrailingZeros64(^ended)
		if head, started, ended = head+n, started>>n, ended>>n; head == len(p.steps) {
			return nil
		}
		if landed != 0 || n > 0 && head-n+visible < len(p.steps) {
			continue
		}
		if _, err := t.ep.WaitAny(ctx, time.Time{}, x.requests[:x.flying]...); err != nil {
			return err
		}
	}
}

func (x *executor) span(s schedule.Span) []byte { return x.buffers[s.Buffer][s.At : s.At+s.Len] }

// compute does a step that has no message.
func (x *executor) compute(s *step) {
	switch s.Kind {
	case schedule.Copy:
		fabric.Move(x.span(s.To), x.span(s.From), s.To.Len)
	case schedule.Combine:
		x.combiner.Combine(x.span(s.To), x.span(s.From), x.span(s.With))
	}
}

// start starts a step, and reports whether it has ended.
func (t *Team) start(p *program, index int) (ended bool) {
	x, s, unit := &t.executor, &p.steps[index], p.unit
	if s.Kind != schedule.Send && !s.Receives() {
		x.compute(s)
		return true
	}
	if x.flying == len(x.transfers) {
		fresh := new(transfer)
		x.transfers, x.requests = append(x.transfers, fresh), append(x.requests, &fresh.Request)
	}
	r := x.transfers[x.flying]
	x.flying++
	r.step, r.Peer, r.Channel, r.Signature = index, s.Peer, fabric.Channel{Team: t.id, Tag: collectiveTag}, x.signature
	if s.Kind == schedule.Send {
		if r.Data, r.Unit, r.OneWay = x.span(s.From), 0, p.oneWay; s.Merged {
			r.Unit, r.Merge, r.merge.Combiner = unit, &r.merge, x.combiner
		}
		t.ep.Send(&r.Request)
	} else {
		r.Data = x.span(s.To)
		if s.Kind == schedule.Merge {
			r.Sink, r.Unit, r.Spare = r, unit, s.To != s.From
			r.Merge, r.merge = &r.merge, fabric.Merge{Combiner: x.combiner, With: x.span(s.From), PeerFirst: s.PeerFirst}
		}
		t.ep.Recv(&r.Request)
	}
	if !r.Done() || r.Err != nil {
		return false
	}
	x.land(x.flying - 1)
	return true
}

// sweep lands the transfers that are done, and returns their steps, counted from head.
func (x *executor) sweep(head int) (landed uint64, err error) {
	for i := x.flying - 1; i >= 0; i-- {
		if r := x.transfers[i]; r.Done() {
			if r.Err != nil {
				return 0, r.Err
			}
			landed |= 1 << (r.step - head)
			x.land(i)
		}
	}
	return landed, nil
}

// land frees a transfer that is done.
func (x *executor) land(i int) {
	r := x.transfers[i]
	r.Data = nil
	if r.Merge != nil {
		r.Sink, r.Merge, r.merge.With = nil, nil, nil
	}
	if x.flying--; i != x.flying {
		x.transfers[i], x.transfers[x.flying] = x.transfers[x.flying], r
		x.requests[i], x.requests[x.flying] = x.requests[x.flying], &r.Request
	}
}
