package schedule

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Check proves a table by running it on symbols. It is given each rank's call and row, and finds that
//   - every span lies in its buffer, the input is never written, and nothing undefined is read;
//   - every message is received, with its own length;
//   - nothing deadlocks, even if each send waits for its receiver and each rank starts its steps in order;
//   - each element of the output holds exactly the contributions that it should, once each;
//   - all ranks of an AllReduce compute the same expression, which for an Ordered call follows the ranks.
func Check(calls []Call, row func(rank int) Row) error {
	_, err := simulate(calls, row)
	return err
}

// Check proves the planner's table for a call that is the same on all ranks.
func (p *Planner) Check(c Call) error {
	calls := make([]Call, p.Layout.Size())
	for rank := range calls {
		calls[rank] = c
	}
	return Check(calls, func(rank int) Row { return p.Row(c, rank) })
}

// Spell proves the table of a reduction, and returns the expression of each run of the root's result, such as "((0+1)+2)".
func Spell(c Call, ranks int, row func(rank int) Row) (sums []string, err error) {
	m, err := simulate(slices.Repeat([]Call{c}, ranks), row)
	for _, r := range m.ranks[c.Root].memory[Dst].runs {
		sums = append(sums, m.terms.spell(r.term))
	}
	return sums, err
}

// A machine runs a table.
type machine struct {
	size     int // of the team
	ranks    []process
	rotation *rotation // if not nil, rank 0 stands for all
	terms    *terms
	waiting  map[link][]int // the steps that have started on one end of a link and have no partner yet
	runnable []int
}

type link struct {
	from, to int
	sends    bool // which end
}

// A process is one rank. Bit d of ended stands for step head+d.
type process struct {
	Row
	memory     [Scratch + 1]memory
	head, next int // the first steps that have not ended and not started
	ended      uint64
}

func newMachine(size, processes int) *machine {
	return &machine{size: size, ranks: make([]process, processes), terms: newTerms(size), waiting: map[link][]int{}}
}

func simulate(calls []Call, row func(rank int) Row) (*machine, error) {
	m := newMachine(len(calls), len(calls))
	return m, m.run(newSpecification(calls), row)
}

func (m *machine) run(spec specification, row func(rank int) Row) error {
	for rank := range m.ranks {
		p := &m.ranks[rank]
		p.Row = row(rank)
		p.memory = spec.start(rank, p.Scratch)
		if m.rotation != nil && m.rotation.op == AllReduce {
			p.memory[spec.calls[0].Input(0).Buffer].runs = m.rotation.input()
		}
		m.runnable = append(m.runnable, rank)
	}
	for len(m.runnable) > 0 {
		rank := m.runnable[0]
		m.runnable = m.runnable[1:]
		if err := m.advance(rank); err != nil {
			return err
		}
	}
	for rank := range m.ranks {
		if p := &m.ranks[rank]; p.head < len(p.Steps) {
			return m.blame(rank, p.head, errors.New("waits for ever"))
		}
	}
	return spec.verify(m)
}

func (m *machine) blame(rank, step int, err error) error {
	return fmt.Errorf("rank %d, step %d (%v): %w", rank, step, m.ranks[rank].Steps[step], err)
}

// advance starts a rank's steps, in order, until one must wait.
func (m *machine) advance(rank int) error {
	p := &m.ranks[rank]
	for p.next < min(len(p.Steps), p.head+Window) {
		// Only the steps from head on can hold this one back.
		ahead := p.next - p.head
		if (Row{Steps: p.Steps[p.head:]}).Needs(ahead).Ended>>(Window-ahead)&^p.ended != 0 {
			return nil
		}
		p.next++
		if err := m.start(rank, p.next-1); err != nil {
			return m.blame(rank, p.next-1, err)
		}
	}
	return nil
}

func (p *process) end(step int) {
	p.ended |= 1 << (step - p.head)
	n := bits.TrailingZeros64(^p.ended)
	p.head, p.ended = p.head+n, p.ended>>n
}

func (m *machine) start(rank, i int) error {
	p := &m.ranks[rank]
	step := &p.Steps[i]
	if err := p.wellFormed(step); err != nil {
		return err
	}
	if step.Kind != Send && !step.Receives() {
		p.end(i)
		return m.compute(p, step, p, step.With)
	}
	if step.Peer < 0 || step.Peer >= m.size || step.Peer == rank {
		return errors.New("has no such peer")
	}
	mine, peer := m.linkOf(rank, step)
	theirs := link{mine.from, mine.to, !mine.sends}
	partners := m.waiting[theirs]
	if len(partners) == 0 {
		m.waiting[mine] = append(m.waiting[mine], i)
		return nil
	}
	if m.waiting[theirs] = partners[1:]; len(partners) == 1 {
		delete(m.waiting, theirs)
	}
	m.runnable = append(m.runnable, peer)
	if step.Kind == Send {
		return m.deliver(p, i, &m.ranks[peer], partners[0])
	}
	return m.deliver(&m.ranks[peer], partners[0], p, i)
}

// linkOf returns a step's end of its link, and the process at the other.
func (m *machine) linkOf(rank int, step *Step) (link, int) {
	switch sends := step.Kind == Send; {
	case m.rotation != nil && sends:
		return link{0, step.Peer, true}, 0
	case m.rotation != nil:
		return link{0, m.size - step.Peer, false}, 0
	case sends:
		return link{rank, step.Peer, true}, step.Peer
	}
	return link{step.Peer, rank, false}, step.Peer
}

func (p *process) wellFormed(step *Step) error {
	for _, s := range [...]Span{step.To, step.From, step.With} {
		if s.Len != 0 && (s.Buffer > Scratch || s.At < 0 || s.Len < 0 || s.End() > p.memory[s.Buffer].size) {
			return fmt.Errorf("%v is outside its buffer", s)
		}
	}
	switch {
	case step.To.Buffer == Src && step.To.Len > 0:
		return errors.New("writes the input")
	case step.To != step.From && step.To.overlaps(step.From), step.To != step.With && step.To.overlaps(step.With):
		return errors.New("writes part of what it reads")
	case step.Kind >= Merge && step.From.Len != step.To.Len, step.Kind == Combine && step.With.Len != step.To.Len:
		return errors.New("has spans of unequal length")
	}
	return nil
}

func (m *machine) deliver(sender *process, send int, receiver *process, recv int) error {
	message, step := sender.Steps[send].From, &receiver.Steps[recv]
	if message.Len != step.To.Len {
		return fmt.Errorf("a message of %d elements meets a receive of %d", message.Len, step.To.Len)
	}
	sender.end(send)
	receiver.end(recv)
	return m.compute(receiver, step, sender, message)
}

// compute does a step whose second operand, or message, is a span of the other process.
func (m *machine) compute(p *process, step *Step, other *process, second Span) error {
	a, errA := p.memory[step.From.Buffer].read(step.From)
	b, errB := other.memory[second.Buffer].read(second)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if m.rotation != nil && step.Receives() {
		b = m.rotation.value(b, step.Peer)
	}
	var err error
	switch {
	case step.Kind == Recv:
		a = b
	case step.Kind == Merge && step.PeerFirst:
		a, err = m.terms.combine(b, a)
	case step.Kind == Merge || step.Kind == Combine:
		a, err = m.terms.combine(a, b)
	}
	if err == nil && step.To.Len > 0 {
		p.memory[step.To.Buffer].write(step.To, a)
	}
	return err
}
