package flat_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/netbench"
	"github.com/volley-hpc/volley/pgas"
)

// forbidBorrowing has the system refuse this goroutine's reads of other processes, as a container may. Its thread ends with it.
func forbidBorrowing() error {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_PROCESS_VM_READV, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

// longCalls returns the results of calls that are long enough to borrow, starting with the given one.
func longCalls(ctx context.Context, t *pgas.Team, first int) (results [4][]triple, err error) {
	n := t.Size() * 23_000
	room := netbench.AlignedBuffer[int64](2*n, true)
	src := unsafe.Slice((*triple)(unsafe.Pointer(&room[0])), n)
	terms := noise(t.Rank(), n)
	for i := range results {
		copy(src, terms)
		dst, call := make([]triple, n), (first+i)%len(results)
		switch call {
		case 0:
			err = errors.Join(err, pgas.AllReduce(ctx, t, src, src, pgas.Sum))
			copy(dst, src)
		case 1:
			err = errors.Join(err, pgas.Reduce(ctx, t, dst, src, pgas.Sum, 1))
		case 2:
			err = errors.Join(err, pgas.AllToAll(ctx, t, dst, src))
		case 3:
			err = errors.Join(err, pgas.AllReduce(ctx, t, dst, src, pgas.Sum))
		}
		results[call] = dst
	}
	return results, err
}

func TestLongCallsGiveTheSameBitsWhetherOrNotTheyMayBorrow(t *testing.T) {
	for first, ranks := range []int{5, 2, 3} {
		must(t, crowd(t, ranks, func(ctx context.Context, world *pgas.Team) error {
			tables, err := world.Split(ctx, 0, 0)
			if err != nil {
				return err
			}
			want, err := longCalls(ctx, tables, first)
			for _, state := range []string{"allowed", "forbidden"} {
				if state == "forbidden" && world.Rank() == 1 {
					if err := forbidBorrowing(); err != nil {
						t.Log("borrowing cannot be forbidden here:", err)
					}
				}
				got, failure := longCalls(ctx, world, first)
				if err = errors.Join(err, failure); !slices.EqualFunc(got[:], want[:], slices.Equal) {
					t.Errorf("rank %d of %d, with borrowing %s: the results differ", world.Rank(), ranks, state)
				}
			}
			return err
		}))
	}
}

// Rank 0 gives up after its last post, and reuses its buffer before rank 1 has read it.
func TestALoanIsVoidOnceItsRankHasGivenUp(t *testing.T) {
	reused := make(chan struct{})
	outcomes := crowd(t, 2, func(ctx context.Context, world *pgas.Team) error {
		e := fabric.OfTeam(world)
		c, buffer := e.Commons(), append(make([]byte, 0, 1<<20), "lent"...)
		if err := c.Begin(fabric.Channel{Tag: -2}, fabric.Signature{}); err != nil {
			return err
		}
		defer c.End()
		if ok, err := c.Lend(ctx, buffer); !ok {
			return fmt.Errorf("no loan: %w", err)
		}
		if world.Rank() == 1 {
			<-reused
			c.Borrow(buffer, 0, 0)
		}
		if _, err := c.Draft(ctx, 0); err != nil {
			return err
		}
		if c.Post(); world.Rank() == 0 {
			c.Fail()
			copy(buffer, "junk")
			close(reused)
			err := c.Await(ctx, c.Others())
			e.Revoke(0, context.Canceled)
			return err
		}
		if ok, err := c.Borrowed(ctx); ok || err == nil {
			t.Errorf("having read %q, a rank is told %v, %v", buffer, ok, err)
		}
		return nil
	})
	if outcomes[1] == nil {
		t.Error("the team is not broken")
	}
}

// A triggered context is cancelled once a byte is set.
type triggered struct {
	context.Context
	by *byte
}

func (c triggered) Err() error {
	if *c.by != 0 {
		return context.Canceled
	}
	return nil
}

func TestALongBlockCanBeCancelledMidway(t *testing.T) {
	const block = 9 << 20
	outcomes := crowd(t, 2, func(ctx context.Context, world *pgas.Team) error {
		dst, src := make([]byte, 2*block), slices.Repeat([]byte{1, 2, 3}, 2*block/3)
		if err := pgas.AllToAll(ctx, world, dst, src); err != nil || !slices.Equal(dst, src) {
			t.Errorf("a whole call is wrong: %v", err)
		}
		if clear(dst); world.Rank() == 0 {
			ctx = triggered{ctx, &dst[block]}
		}
		err := pgas.AllToAll(ctx, world, dst, src)
		if world.Rank() == 0 && dst[len(dst)-1] != 0 {
			t.Error("the copy went on to its end")
		}
		return err
	})
	if !errors.Is(outcomes[0], context.Canceled) {
		t.Errorf("the cancelled rank got %v", outcomes[0])
	}
}
