package launch

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/escape"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/queue"
)

// standIn is the capacity of a slice that stands for an array, whose handle it points to.
// Such slices are copied about a block like any other, until the launch is enqueued.
const standIn = -1

// Slice returns what stands for an array in an argument block that is to be enqueued.
func Slice[T any](a *volley.Array[T]) (s []T) {
	setStandIn(unsafe.Pointer(&s), handleOf(a))
	return s
}

func setStandIn(slice unsafe.Pointer, h *queue.Handle) {
	if h != nil {
		*(*driver.Header)(slice) = driver.Header{Data: unsafe.Pointer(h), Len: h.Len(), Cap: standIn}
	}
}

func handleOf[T any](a *volley.Array[T]) *queue.Handle { return (*queue.Array[T])(a).Handle() }

// Enqueue gives a queue a launch whose block holds only the parameters. Problems are
// those of filling it.
func (k *Kernel[A, R]) Enqueue(q *volley.Queue, r *volley.Range, args *A, problems ...error) volley.Event {
	return volley.Event(k.enqueue(q, r, args, nil, problems))
}

// EnqueueTotal is Enqueue for a kernel that has a result.
func (k *Kernel[A, R]) EnqueueTotal(q *volley.Queue, r *volley.Range, args *A, problems ...error) volley.Future[R] {
	return volley.Future[R](queue.NewFuture[R](k.enqueue(q, r, args, nil, problems)))
}

// EnqueueRows is Enqueue for a kernel that has a result for each row.
func (k *Kernel[A, R]) EnqueueRows(q *volley.Queue, r *volley.Range, args *A, dst *volley.Array[R], problems ...error) volley.Event {
	return volley.Event(k.enqueue(q, r, args, handleOf(dst), problems))
}

func (k *Kernel[A, R]) enqueue(public *volley.Queue, r *volley.Range, args *A, dst *queue.Handle, problems []error) queue.Event {
	escape.Contents(args)
	q, p, block := (*queue.Queue)(public), k.prepared(), hide(args)
	for _, err := range problems {
		if err != nil {
			return q.Refuse(p.explain(err))
		}
	}
	if k.Hidden != nil {
		// Hidden arguments may point into the block, so it cannot stay on the stack.
		block = p.kernel.Blocks.Clone(block)
		defer p.kernel.Blocks.Release(block)
		if !k.Hidden((*A)(block)) {
			p = k.AsGo().prepared()
		}
	}
	return p.enqueue(q, r, block, dst)
}

func (p *prepared) enqueue(q *queue.Queue, r *volley.Range, args unsafe.Pointer, dst *queue.Handle) queue.Event {
	var size, origin [3]int
	err := q.Err()
	if err == nil {
		placed := r.On(q.Device())
		_, err = placed.Unpack(&size, &origin)
		p = p.suited(q.Workers())
	}
	if err == nil {
		err = p.admitQueued(&size, dst)
	}
	if err != nil {
		return q.Refuse(p.explain(err))
	}

	l := place.NewLaunch(p.queued, origin, size, args)
	if l.Serial = p.serial; p.alongX {
		queue.BindRows(l, dst)
	}
	if raceEnabled && !l.Serial && !p.kernel.HasGroups() && runsGo(q.Device()) {
		l.Instead = p.runInterleaved
	}
	var room [8]*queue.Handle
	arrays, waits := p.bind(room[:0], l, q.Workers())
	l.Survey()
	if err := p.checkQueuedOverlap(l); err != nil {
		l.Release()
		return q.Refuse(p.explain(err))
	}
	event := q.Launch(l, arrays, dst, p.explainer)
	if waits {
		_ = event.Wait(context.Background()) // the event keeps the error
	}
	return event
}

func (p *prepared) admitQueued(size *[3]int, dst *queue.Handle) error {
	if p.err != nil {
		return p.err
	}
	if p.alongX && dst.Len() < size[1]*size[2] {
		if err := dst.Err(); err != nil {
			return fmt.Errorf("dst: %w", err)
		}
		return errShortDst(dst.Len(), size[1]*size[2])
	}
	return p.checkGroups(size)
}

// bind gives the launch its views, and appends the array of each buffer, or nil.
//
// A buffer that is no array is the program's own memory: a string, a package variable, or
// what a pointer leads to. It must be taken as it is now, so it is copied. Where that
// cannot be, because the kernel writes it or the Go function would look at the
// original, Enqueue waits for the launch.
func (p *prepared) bind(arrays []*queue.Handle, l *place.Launch, device *place.Device) (_ []*queue.Handle, waits bool) {
	waits = p.serial || p.kernel.Variables && device.RunsGo(&p.kernel)
	for i := range l.Kernel.Buffers {
		b := &l.Kernel.Buffers[i]
		var h *queue.Handle
		if header := b.Header(l.Args); header.Cap == standIn {
			h = (*queue.Handle)(header.Data)
			queue.Bind(l, i, h)
		} else if header.Cap > 0 && b.Use&driver.Written != 0 {
			waits = true
		}
		arrays = append(arrays, h)
	}
	if waits {
		l.Borrow()
		return arrays, true
	}
	for i, h := range arrays {
		if h == nil && l.Kernel.Buffers[i].Use&driver.Read != 0 {
			l.Snapshot(i)
		}
	}
	return arrays, false
}

func (p *prepared) checkQueuedOverlap(l *place.Launch) error {
	if l.Empty() {
		return nil
	}
	if i, found := l.TouchesDst(); found {
		return p.errDstOverlap(i)
	}
	if written, other, found := l.Conflict(); found {
		return p.errOverlap(written, other)
	}
	return nil
}

// An ArrayUse is how a command of a driver's own treats an array.
type ArrayUse struct{ use queue.Use }

// Reads is the use of an array that is only read.
func Reads[T any](a *volley.Array[T]) ArrayUse {
	return ArrayUse{queue.Use{Array: handleOf(a), Access: place.Reads}}
}

// Updates is the use of an array any of whose elements may be read or written.
func Updates[T any](a *volley.Array[T]) ArrayUse {
	return ArrayUse{queue.Use{Array: handleOf(a), Access: place.Updates}}
}

// Overwrites is the use of an array all of whose elements are written, and none read before that.
func Overwrites[T any](a *volley.Array[T]) ArrayUse {
	return ArrayUse{queue.Use{Array: handleOf(a), Access: place.Overwrites}}
}

// Size returns the array's size in bytes.
func (u ArrayUse) Size() int64 { return u.use.Array.Size() }

// Custom enqueues a command of a driver's own, on a queue whose device is one engine.
// When its turn comes the arrays are made resident, and run is called with where they
// lie; an empty one has no memory. It must block until nothing touches them.
func Custom(q *volley.Queue, name string, uses []ArrayUse, run func(context.Context, driver.Engine, []driver.Binding) error) volley.Event {
	inner := make([]queue.Use, len(uses))
	for i, u := range uses {
		inner[i] = u.use
	}
	return volley.Event((*queue.Queue)(q).Custom(name, inner, run))
}

// Refuse records on a queue a command that has failed without running.
func Refuse(q *volley.Queue, err error) volley.Event {
	return volley.Event((*queue.Queue)(q).Refuse(err))
}
