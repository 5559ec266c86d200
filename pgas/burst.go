package pgas

import (
	"context"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/schedule"
)

// A short collective within a host takes little longer than a cache line needs to cross between cores.
// So that its own instructions do not count beside that, a call like the last one skips the checks, and runs as bursts.

// A burstStep is a step, with its message if it has one.
type burstStep struct {
	schedule.Step
	message fabric.Burst
}

// planBursts returns the steps of a plan if it has messages, and all are short and stay on this host.
func (t *Team) planBursts(p *plan) []burstStep {
	if len(p.program.steps) > schedule.Window || p.program.scratch > keptScratch {
		return nil
	}
	steps, messages := make([]burstStep, len(p.program.steps)), 0
	longest := fabric.MaxBurst
	if t.Size() == 2 && !p.program.oneWay && slices.ContainsFunc(p.program.steps, func(s step) bool { return s.Kind == schedule.Send }) {
		longest = fabric.MaxTradedBurst
	}
	for i, s := range p.program.steps {
		if steps[i].Step = s.Step; s.Kind != schedule.Send && !s.Receives() {
			continue
		}
		if s.Len() > longest || !t.ep.SharesMemory(s.Peer) {
			return nil
		}
		steps[i].message = t.ep.NewBurst(s.Peer, fabric.Channel{Team: t.id, Tag: collectiveTag}, *p.signature, s.Len())
		messages++
	}
	if messages == 0 {
		return nil
	}
	return steps
}

// recall returns the plan of the function's last burst, if these arguments are of the same shape.
func recall[T any](t *Team, n name, dst, src []T, op Op, root int) *plan {
	p := t.lastBurst[n].Load()
	if p == nil || p.key.op != op || p.key.root != root || p.dstLen != len(dst) || p.srcLen != len(src) {
		return nil
	}
	size := unsafe.Sizeof(dst[0])
	to, from := uintptr(first(dst)), uintptr(first(src))
	if _, same := p.witness.(*T); !same || p.key.inPlace && to != from ||
		!p.key.inPlace && to < from+uintptr(len(src))*size && from < to+uintptr(len(dst))*size {
		return nil
	}
	return p
}

func first[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// repeat makes a call that has the shape of an earlier one.
func (t *Team) repeat(ctx context.Context, p *plan, dst, src unsafe.Pointer) error {
	if earlier := t.lastStarted.Load(); earlier != nil {
		t.await(ctx, earlier)
	}
	t.mu.Lock()
	err := t.burst(ctx, p, dst, src)
	t.mu.Unlock()
	return err
}

// memory is where a burst's buffers start.
type memory [schedule.Scratch + 1]unsafe.Pointer

func (m *memory) at(s *schedule.Span) unsafe.Pointer { return unsafe.Add(m[s.Buffer], s.At) }
func (m *memory) span(s *schedule.Span) []byte       { return unsafe.Slice((*byte)(m.at(s)), s.Len) }

// burst makes a call, with t.mu held. It runs steps in order while each ends promptly, and leaves the rest to finish.
func (t *Team) burst(ctx context.Context, p *plan, dst, src unsafe.Pointer) error {
	if t.closed.Load() {
		return closedTeam(p.key.name)
	}
	if p.key.inPlace {
		src = dst
	}
	m := memory{schedule.Src: src, schedule.Dst: dst, schedule.Scratch: first(t.executor.scratch)}
	i, number := 0, t.history.last.Load()+1

	// Peers wait for the first sends, so those go before all else.
	for i < len(p.steps) && p.steps[i].Kind == schedule.Send && p.steps[i].message.Send(number<<rankBits, m.at(&p.steps[i].From)) {
		i++
	}
	t.history.add(number, p.signature)
	if p.flat != nil {
		return t.finish(ctx, p, &m, 0)
	}
	if err := ctx.Err(); err != nil {
		return t.fail(numbered(*p.signature, number), err)
	}
	for ; i < len(p.steps); i++ {
		switch s := &p.steps[i]; {
		case s.Receives():
			if i == 0 {
				s.message.Linger()
			}
			message := s.message.Recv(number << rankBits)
			if message == nil {
				return t.finish(ctx, p, &m, i)
			}
			if s.Kind == schedule.Recv {
				fabric.CopyShort(m.at(&s.To), message, s.To.Len)
			} else if theirs := unsafe.Slice((*byte)(message), s.To.Len); s.PeerFirst {
				p.combiner.Combine(m.span(&s.To), theirs, m.span(&s.From))
			} else {
				p.combiner.Combine(m.span(&s.To), m.span(&s.From), theirs)
			}
			s.message.Release()
		case s.Kind == schedule.Copy:
			fabric.CopyShort(m.at(&s.To), m.at(&s.From), s.To.Len)
		case s.Kind == schedule.Combine:
			p.combiner.Combine(m.span(&s.To), m.span(&s.From), m.span(&s.With))
		case s.Kind == schedule.Send && !s.message.Send(number<<rankBits, m.at(&s.From)):
			return t.finish(ctx, p, &m, i)
		}
	}
	return nil
}

// finish runs the latest call on the commons, or else has the executor run its steps from head on.
func (t *Team) finish(ctx context.Context, p *plan, m *memory, head int) (err error) {
	mine, unit, x := numbered(*p.signature, t.history.last.Load()), p.program.unit, &t.executor
	dst, src := unsafe.Slice((*byte)(m[schedule.Dst]), p.dstLen*unit), unsafe.Slice((*byte)(m[schedule.Src]), p.srcLen*unit)
	if p.flat != nil {
		err = p.flat.Run(ctx, t.watchChannel(), mine, dst, src)
	} else {
		x.buffers = [...][]byte{schedule.Src: src, schedule.Dst: dst, schedule.Scratch: bytesOf(x.scratch)}
		err = t.runGuarded(ctx, &p.program, head, mine, p.combiner)
	}
	if err != nil {
		return t.fail(mine, err)
	}
	return nil
}
