package fabric

import (
	"context"
	"math/rand/v2"
	"os"
	"unsafe"
)

// A long buffer need not be posted. Its rank can lend it, and the others then have the system copy from it:
//
//	if Lend reports true:
//		any number of times: Borrow some parts, post, await all ranks, and ask Borrowed
//
// The buffer is free again once Borrowed has answered for the last step.

// A loan is the post that says where a rank's buffer is. Its process number may mean another
// process to a rank in another container, so that rank first looks there for the mark.
type loan struct{ pid, address, mark, markAddress uint64 }

// A lender is what a rank knows of another's loans.
type lender struct {
	loan
	proven bool
}

var (
	thisProcess = os.Getpid()
	processMark = new(rand.Uint64())
)

// OnHugePages reports whether a buffer is of the kind from which the system copies at full speed.
func (c *Commons) OnHugePages(b []byte) bool { return c.pages.huge(b) }

// Lend makes a step in which every rank offers a buffer, or declines with nil. It reports whether all have lent, and all get the same answer.
func (c *Commons) Lend(ctx context.Context, b []byte) (bool, error) {
	if c.refused() {
		return false, nil
	}
	draft, err := c.Draft(ctx, int(unsafe.Sizeof(loan{})))
	if err != nil {
		return false, err
	}
	*loanIn(draft) = loan{uint64(thisProcess), uint64(addressOf(b)), *processMark, uint64(uintptr(unsafe.Pointer(processMark)))}
	c.Post()
	c.lent = c.step
	if err := c.Await(ctx, c.Others()); err != nil {
		return false, err
	}
	for rank := range c.stores {
		if c.lenders[rank].loan = *loanIn(c.Read(rank, 0, len(draft))); c.lenders[rank].address == 0 {
			return false, nil
		}
	}
	return true, nil
}

func loanIn(post []byte) *loan { return (*loan)(unsafe.Pointer(&post[0])) }

// refused reports whether the system has failed a rank before that rank's post at this step, or at an earlier one.
func (c *Commons) refused() bool {
	step := c.desk.refusal.Load()
	return step != 0 && step <= c.step
}

// Borrow fills dst from an offset of a rank's loan, or with anything if Borrowed will report false.
func (c *Commons) Borrow(dst []byte, rank, offset int) {
	l := &c.lenders[rank]
	if !l.proven {
		var mark uint64
		err := readProcess(int(l.pid), uintptr(l.markAddress), unsafe.Slice((*byte)(unsafe.Pointer(&mark)), unsafe.Sizeof(mark)))
		l.proven = err == nil && mark == l.mark
	}
	if !l.proven || readProcess(int(l.pid), uintptr(l.address)+uintptr(offset), dst) != nil {
		c.desk.refusal.CompareAndSwap(0, c.step+1)
	}
}

// Borrowed follows a step that awaited all ranks. It reports whether every one got what it asked of Borrow before that step.
// If not, the job makes no more loans.
func (c *Commons) Borrowed(ctx context.Context) (bool, error) {
	for rank := range c.stores {
		if c.desk.voided[rank].Load() == c.lent {
			return false, c.await(ctx, 1<<rank, c.step+2) // it never gets that far, so this returns the cause
		}
	}
	return !c.refused(), nil
}

// Fail must precede the End of a call that has failed, since the caller will reuse a buffer that others may be reading.
func (c *Commons) Fail() { c.desk.voided[c.e.rank].Store(c.lent) }
