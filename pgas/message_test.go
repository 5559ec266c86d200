package pgas_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func TestSendRecvRoundARing(t *testing.T) {
	inEachJob(t, func(ctx context.Context, world *pgas.Team) error {
		me, size := world.Rank(), world.Size()
		left, right := (me+size-1)%size, (me+1)%size
		for _, n := range []int{0, 1, 300_000 / size} {
			buf := append(data(me, n), 0, 0)
			got, err := pgas.SendRecv(ctx, world, buf, left, buf[:n], right, 4)
			if err := expect("SendRecv", err, buf[:got], data(left, n)); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestTagsKeepMessagesApartAndInOrder(t *testing.T) {
	for _, j := range jobs[1:3] {
		pgastest.Run(t, 2, func(ctx context.Context, world *pgas.Team) (err error) {
			sizes := []int{200_000, 3, 7, 200_000} // message i has tag i%2
			if world.Rank() == 0 {
				var requests []*pgas.Request
				for i, n := range sizes {
					requests = append(requests, pgas.StartSend(ctx, world, data(i, n), 1, i%2))
				}
				err = world.Barrier(ctx)
				for _, r := range requests {
					err = errors.Join(err, r.Wait())
				}
				return err
			}
			buf := make([]int64, 200_000)
			err = world.Barrier(ctx)
			for _, i := range []int{1, 0, 3} {
				n, failure := pgas.Recv(ctx, world, buf, 0, i%2)
				err = errors.Join(err, expect("Recv", failure, buf[:n], data(i, sizes[i])))
			}
			r := pgas.StartRecv(ctx, world, buf, 0, 0)
			return errors.Join(err, expect("StartRecv", r.Wait(), buf[:r.Count()], data(2, 7)))
		}, j.options...)
	}
}

func TestACancelledRecvLosesNothing(t *testing.T) {
	pgastest.Run(t, 2, func(ctx context.Context, world *pgas.Team) error {
		if world.Rank() == 0 {
			return errors.Join(world.Barrier(ctx), pgas.Send(ctx, world, []int{5}, 1, 0))
		}
		short, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		got := []int{0}
		if _, err := pgas.Recv(short, world, got, 0, 0); !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the first Recv gives %w", err)
		}
		early := world.Barrier(ctx)
		_, err := pgas.Recv(ctx, world, got, 0, 0)
		return expect("Recv", errors.Join(early, err), got, []int{5})
	})
}

func TestMismatchedMessagesAreShownOnBothRanks(t *testing.T) {
	for want, receive := range map[string]rankFunc{
		"room for 2 int32 and tag 9": func(ctx context.Context, t *pgas.Team) error {
			_, err := pgas.Recv(ctx, t, make([]int32, 2), 0, 9)
			return err
		},
		"room for 3 float32 and tag 9": func(ctx context.Context, t *pgas.Team) error {
			_, err := pgas.Recv(ctx, t, make([]float32, 3), 0, 9)
			return err
		},
		"never received": func(context.Context, *pgas.Team) error { return nil },
	} {
		for rank, err := range pgastest.Errors(t, 2, func(ctx context.Context, world *pgas.Team) error {
			if world.Rank() == 0 {
				return errors.Join(pgas.Send(ctx, world, []int32{1, 2, 3}, 1, 9), world.Close())
			}
			return errors.Join(receive(ctx, world), world.Close())
		}) {
			if text := fmt.Sprint(err); !errors.Is(err, pgas.ErrMismatch) || !strings.Contains(text, want) || !strings.Contains(text, "3 int32 and tag 9") {
				t.Errorf("rank %d: got %v, want %q", rank, err, want)
			}
		}
	}
}

func TestElementsOfNoSizeAreCounted(t *testing.T) {
	pgastest.Run(t, 2, func(ctx context.Context, world *pgas.Team) error {
		peer := 1 - world.Rank()
		n, err := pgas.SendRecv(ctx, world, make([]struct{}, 3), peer, make([]struct{}, 2), peer, 0)
		if err == nil && n != 2 {
			t.Errorf("received %d elements, not 2", n)
		}
		return err
	})
}
