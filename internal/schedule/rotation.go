package schedule

import (
	"errors"
	"fmt"
)

// CheckByRotation proves what [Check] does, for an AllGather, AllToAll or unordered AllReduce of equal blocks whose table looks
// the same from every rank. It holds two rows at a time, where Check holds ranks² steps and blocks.
//
// It first finds that each rank's row is rank 0's, with every peer and block moved on by that rank's number. The call's
// specification has the same symmetry. So the ranks can run in lockstep, each in the rotated state of rank 0, and it is
// enough to run rank 0: what it receives from a rank that is d behind is what it sends to the one d ahead, rotated.
//
// The terms of a sum name each rank by how far it is ahead of the block, which a rotation leaves alone.
// So all ranks compute the same expressions if all of rank 0's blocks end with the same term.
//
// Only rank 0's row need outlast the next call of row.
func CheckByRotation(c Call, ranks int, row func(rank int) Row) error {
	r := &rotation{ranks: ranks, block: c.Count, op: c.Op}
	if c.Op == AllReduce && !c.Ordered && c.Count%ranks == 0 {
		r.block /= ranks
	} else if c.Op != AllGather && c.Op != AllToAll || c.Counts != nil {
		r.block = 0
	}
	if r.block == 0 {
		return errors.New("the call has no blocks to rotate")
	}
	first := row(0)
	if err := r.checkBlocks(first); err != nil {
		return err
	}
	for rank := 1; rank < ranks; rank++ {
		if err := r.compare(first, row(rank), rank); err != nil {
			return fmt.Errorf("rank %d: %w", rank, err)
		}
	}
	calls := make([]Call, ranks)
	for rank := range calls {
		calls[rank] = c
	}
	m := newMachine(ranks, 1)
	m.rotation = r
	if err := m.run(newSpecification(calls), func(int) Row { return first }); err != nil {
		return err
	}
	if c.Op == AllReduce && len(m.ranks[0].memory[Dst].runs) > 1 {
		return errors.New("the ranks combine in different orders")
	}
	return nil
}

// A rotation renumbers ranks, and the blocks that belong to them, modulo their number.
type rotation struct {
	ranks, block int
	op           Op
}

// blocked reports whether a span is in a buffer that has a block for each rank.
func (r *rotation) blocked(s *Span) bool {
	return s.Len != 0 && (s.Buffer == Dst || s.Buffer == Src && r.op != AllGather)
}

// checkBlocks finds that no span crosses from one block to another, so that a rotation keeps spans whole, and overlaps as they are.
func (r *rotation) checkBlocks(row Row) error {
	for i, step := range row.Steps {
		for _, s := range [...]Span{step.To, step.From, step.With} {
			if r.blocked(&s) && s.At/r.block != (s.End()-1)/r.block {
				return fmt.Errorf("rank 0, step %d (%v): %v is not within one block", i, step, s)
			}
		}
	}
	return nil
}

func (r *rotation) compare(first, row Row, by int) error {
	if len(row.Steps) != len(first.Steps) || row.Scratch != first.Scratch {
		return errors.New("its row is not of the size of rank 0's")
	}
	shift, size := by*r.block, r.ranks*r.block
	matches := func(got, s *Span) bool {
		at := s.At
		if r.blocked(s) {
			at = wrap(at+shift, size)
		}
		return got.At == at && got.Len == s.Len && got.Buffer == s.Buffer
	}
	for i := range first.Steps {
		got, s := &row.Steps[i], &first.Steps[i]
		peer := s.Peer
		if s.Kind == Send || s.Receives() {
			peer = wrap(peer+by, r.ranks)
		}
		if got.Kind != s.Kind || got.Merged != s.Merged || got.PeerFirst != s.PeerFirst || got.Peer != peer ||
			!matches(&got.To, &s.To) || !matches(&got.From, &s.From) || !matches(&got.With, &s.With) {
			return fmt.Errorf("step %d is %q, which is not rank 0's %q, rotated", i, got, s)
		}
	}
	return nil
}

// input returns rank 0's terms of a sum.
func (r *rotation) input() (runs []run) {
	for block := range r.ranks {
		runs = append(runs, run{block * r.block, (block + 1) * r.block, term(wrap(r.ranks-block, r.ranks)), block * r.block})
	}
	return runs
}

// wrap returns i modulo n, for an i below 2n.
func wrap(i, n int) int {
	if i >= n {
		return i - n
	}
	return i
}

// value returns what a rank holds in place of a value of rank 0's.
func (r *rotation) value(value []run, by int) (rotated []run) {
	for _, whole := range value {
		for at := whole.at; at < whole.end; {
			part := whole.clip(at, whole.end)
			block, offset := part.source/r.block, part.source%r.block
			if r.op == AllToAll {
				block = (block/r.ranks+by)%r.ranks*r.ranks + (block+by)%r.ranks
			} else {
				block = (block + by) % r.ranks
			}
			end := min(whole.end, at+r.block-offset)
			rotated, at = appendRun(rotated, run{at, end, whole.term, block*r.block + offset}), end
		}
	}
	return rotated
}
