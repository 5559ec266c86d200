package volley

import (
	"context"

	"github.com/volley-hpc/volley/internal/queue"
)

// A Queue gives commands to a device: launches, through a launcher's Enqueue, [Fill]
// and [Copy]. Commands act as if run in the order given, even across queues, but
// those that are independent may overlap. It is safe for use by many goroutines at once.
//
// The elements that a failed command may have written fail their readers until they
// are overwritten. A command that is refused before it runs has written none.
type Queue queue.Queue

// A QueueOption changes how a queue behaves.
type QueueOption func(*queueOptions)

type queueOptions struct{ inOrder bool }

// InOrder makes a queue never overlap its commands.
func InOrder() QueueOption { return func(o *queueOptions) { o.inOrder = true } }

// NewQueue returns a queue on a device, or on the default one if that is nil.
// A queue holds no resources, and needs no closing.
func NewQueue(device Device, options ...QueueOption) *Queue {
	var o queueOptions
	for _, option := range options {
		option(&o)
	}
	if device == nil {
		device = Default()
	}
	return (*Queue)(queue.New(device, o.inOrder))
}

// Device returns the queue's device.
func (q *Queue) Device() Device { return (*queue.Queue)(q).Device() }

// Wait waits for the commands given so far, and returns the error of the first that
// failed. Once Wait has returned an error, the next command clears it. If ctx ends
// first the commands go on; see [Queue.Cancel].
func (q *Queue) Wait(ctx context.Context) error { return (*queue.Queue)(q).Wait(ctx) }

// Cancel stops the unfinished commands, even inside an endless loop, and does not wait
// for them. They fail with an error that wraps [context.Canceled]. Later ones run as usual.
func (q *Queue) Cancel() { (*queue.Queue)(q).Cancel() }

// An Event is the outcome of a command.
type Event queue.Event

// Wait returns the command's error, once it is done. If ctx ends first the command goes on.
func (e Event) Wait(ctx context.Context) error { return queue.Event(e).Wait(ctx) }

// A Future is the outcome of a launch that has a result.
type Future[T any] queue.Future[T]

// Wait returns the result, once the launch is done. If ctx ends first the launch goes on.
func (f Future[T]) Wait(ctx context.Context) (T, error) { return queue.Future[T](f).Wait(ctx) }

// Array returns the result as an array of one element, without waiting, so that later
// commands can read it. If the launch fails, so do they.
func (f Future[T]) Array() *Array[T] { return (*Array[T])(queue.Future[T](f).Array()) }

// Fill enqueues the setting of every element of a to value.
func Fill[T any](q *Queue, a *Array[T], value T) Event {
	return Event((*queue.Queue)(q).Fill(a.inner(), queue.Bytes([]T{value})))
}

// Copy enqueues a copy between arrays of one length. They may overlap.
func Copy[T any](q *Queue, dst, src *Array[T]) Event {
	return Event((*queue.Queue)(q).Copy(dst.inner(), src.inner()))
}
