package pgas

import "context"

// A Request is a call that runs in the background. Until it has ended, the caller leaves its slices alone.
// To stop it, cancel the context that it was started with.
type Request struct {
	done  chan struct{}
	count int
	err   error
}

// Wait waits for the call to end, and returns its error.
func (r *Request) Wait() error {
	<-r.done
	return r.err
}

// Done returns a channel that is closed when the call has ended.
func (r *Request) Done() <-chan struct{} { return r.done }

// Count waits for a [StartRecv] to end, and returns the number of elements received.
func (r *Request) Count() int {
	<-r.done
	return r.count
}

func inBackground(f func(r *Request) error) *Request {
	r := &Request{done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.err = f(r)
	}()
	return r
}

// startCall takes the call's place in the team's order now, and makes it in the background.
func (t *Team) startCall(ctx context.Context, c *call) *Request {
	r := &Request{done: make(chan struct{})}
	earlier := t.lastStarted.Swap(r)
	go func() {
		defer close(r.done)
		if earlier != nil {
			t.await(ctx, earlier)
		}
		r.err = t.perform(ctx, c)
		t.lastStarted.CompareAndSwap(r, nil)
	}()
	return r
}

// StartBarrier starts [Team.Barrier] in the background. A team's collectives, started or not, run in the order of the calls.
func (t *Team) StartBarrier(ctx context.Context) *Request { return t.startCall(ctx, new(call)) }

// StartBroadcast starts [Broadcast] in the background.
func StartBroadcast[T any](ctx context.Context, t *Team, buf []T, root int) *Request {
	c := new(call)
	prepare(c, broadcastName, buf, nil, len(buf), root)
	return t.startCall(ctx, c)
}

// StartReduce starts [Reduce] in the background.
func StartReduce[T any](ctx context.Context, t *Team, dst, src []T, op Op, root int) *Request {
	c := new(call)
	prepareReduce(c, t, dst, src, op, root)
	return t.startCall(ctx, c)
}

// StartAllReduce starts [AllReduce] in the background.
func StartAllReduce[T any](ctx context.Context, t *Team, dst, src []T, op Op) *Request {
	c := new(call)
	prepareVector(c, allReduceName, dst, src, op, 0)
	return t.startCall(ctx, c)
}

// StartScan starts [Scan] in the background.
func StartScan[T any](ctx context.Context, t *Team, dst, src []T, op Op) *Request {
	c := new(call)
	prepareVector(c, scanName, dst, src, op, 0)
	return t.startCall(ctx, c)
}

// StartReduceScatter starts [ReduceScatter] in the background.
func StartReduceScatter[T any](ctx context.Context, t *Team, dst, src []T, op Op) *Request {
	c := new(call)
	prepareReduceScatter(c, t, dst, src, op)
	return t.startCall(ctx, c)
}

// StartScatter starts [Scatter] in the background.
func StartScatter[T any](ctx context.Context, t *Team, dst, src []T, root int) *Request {
	c := new(call)
	prepareScatter(c, t, dst, src, root)
	return t.startCall(ctx, c)
}

// StartGather starts [Gather] in the background.
func StartGather[T any](ctx context.Context, t *Team, dst, src []T, root int) *Request {
	c := new(call)
	prepareGather(c, t, dst, src, root)
	return t.startCall(ctx, c)
}

// StartAllGather starts [AllGather] in the background.
func StartAllGather[T any](ctx context.Context, t *Team, dst, src []T) *Request {
	c := new(call)
	prepareAllGather(c, t, dst, src)
	return t.startCall(ctx, c)
}

// StartAllToAll starts [AllToAll] in the background.
func StartAllToAll[T any](ctx context.Context, t *Team, dst, src []T) *Request {
	c := new(call)
	prepareAllToAll(c, t, dst, src)
	return t.startCall(ctx, c)
}
