package flat

import (
	"context"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/pages"
)

// Long bytes that have a single reader are not posted, but read where they lie. Where the system forbids that, each call here
// goes on with its twin that posts them.

// These are the least for which the system's copy pays: a block of an all-to-all, and a rank's part of a reduction, which is taken in parts of that size.
const longBlock, longPart = 256 << 10, 128 << 10

// longestCopy bounds one copy by the system, which neither a context nor the garbage collector can interrupt.
const longestCopy = 2 << 20

// settle makes the step that follows some borrowing, and reports whether all of that went well.
func (t *Team) settle(ctx context.Context, data []byte) (bool, error) {
	if err := t.post(ctx, data, t.commons.Others()); err != nil {
		return false, err
	}
	return t.commons.Borrowed(ctx)
}

func (p *Plan) allToAllBorrowed(ctx context.Context, dst, src []byte) error {
	t := p.team
	ok, err := t.commons.Lend(ctx, src)
	if ok {
		mine := t.me * p.bytes
		fabric.Move(dst[mine:], src[mine:][:p.bytes], len(src))
		for i := 1; i < t.size; i++ {
			block := dst[t.other(i)*p.bytes:][:p.bytes]
			for at := 0; at < len(block); at += longestCopy {
				if err := ctx.Err(); err != nil {
					return err
				}
				t.commons.Borrow(window(block, at, longestCopy), t.other(i), mine+at)
			}
		}
		ok, err = t.settle(ctx, nil)
	}
	if ok || err != nil {
		return err
	}
	return p.allToAll(ctx, dst, src)
}

// reduceBorrowed has each rank add up one part of each segment, and post the total. A segment
// of dst is written only when all ranks have read that segment of src, which may be the same.
func (p *Plan) reduceBorrowed(ctx context.Context, dst, src []byte) error {
	t, at, part := p.team, 0, p.part(len(src), longPart)
	var lent []byte
	if t.commons.OnHugePages(src) {
		lent = src
	}
	ok, err := t.commons.Lend(ctx, lent)
	for ; ok && at < len(src); at += part * t.size {
		mine := p.addUpBorrowed(window(src, at+t.me*part, part), at+t.me*part)
		if ok, err = t.settle(ctx, mine); !ok {
			break
		}
		for i := 0; i < t.size && p.wantsResult(); i++ {
			if total := window(dst, at+t.other(i)*part, part); i == 0 {
				copy(total, mine)
			} else {
				copy(total, t.commons.Read(t.other(i), 0, len(total)))
			}
		}
	}
	if ok || err != nil {
		return err
	}
	return p.reduceSplit(ctx, window(dst, at, len(dst)), src[at:])
}

// addUpBorrowed returns the total of one part of all ranks' src. It makes the folder's sums,
// but fetches each term just before it is added, so that few buffers are in use.
func (p *Plan) addUpBorrowed(own []byte, offset int) []byte {
	t := p.team
	if len(own) == 0 {
		return nil
	}
	buffer := func(subtotal int) []byte {
		for len(t.parts) <= subtotal-t.size {
			t.parts = append(t.parts, pages.Aligned(longPart))
		}
		return t.parts[subtotal-t.size][:len(own)]
	}
	fetch := func(term, spare int) []byte {
		switch {
		case term == t.me:
			return own
		case term < t.size:
			t.commons.Borrow(buffer(spare), term, offset)
			return buffer(spare)
		}
		return buffer(term)
	}
	for _, s := range t.folder.sums {
		p.combiner.Combine(buffer(s.to), fetch(s.left, s.to), fetch(s.right, s.to+1))
	}
	return buffer(t.size)
}
