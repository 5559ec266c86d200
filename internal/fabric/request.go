package fabric

import "sync/atomic"

// A Channel keeps messages apart. Those from one rank to another on one channel match
// receives in the order sent, and no channel waits for another.
type Channel struct {
	Team uint64 // the same on all of a team's ranks, and used by no other team of the job
	Tag  int64
}

// A Signature describes the call that a message belongs to. Its meaning is the caller's.
type Signature [3]uint64

// A Sink takes a message where it lies, in a ring or in the sender's segment, so that a
// reduction needs no copy.
type Sink interface {
	// Consume takes the bytes at an offset of the message. Pieces come in order, hold whole
	// units, are aligned for them, and are valid only during the call. Consume runs on
	// some goroutine that is using the endpoint, and must not use the endpoint itself.
	Consume(offset int, piece []byte)
}

// A Merge says that a Sink sets Data to a combination of With and the message. A send needs only the Combiner.
type Merge struct {
	Combiner  interface{ Combine(dst, a, b []byte) }
	With      []byte
	PeerFirst bool // the message is a, and not b
}

// Apply sets dst from one piece of With and one of the message.
func (m *Merge) Apply(dst, with, message []byte) {
	if m.PeerFirst {
		with, message = message, with
	}
	m.Combiner.Combine(dst, with, message)
}

// A Request is one send or receive. The caller owns it, and may use it again once it is done.
// Until then its fields and its data must be left alone.
type Request struct {
	Peer      int // a rank of the job, which may be this one
	Channel   Channel
	Signature Signature
	// Data is what to send, or the room to receive in. A shorter message is no error.
	// With a Sink only its length matters.
	Data []byte

	Sink Sink // takes the message in place of Data
	// Unit is the size of the elements that Sink takes. On a send it is a hint that
	// the receiver has a Sink, which spares a round trip.
	Unit int
	// OneWay is a hint, on a send, that the sender receives nothing meanwhile.
	OneWay bool
	// Spare says that a piece may be put in its place in Data on its way to the Sink.
	Spare bool
	// Merge, if both ends have one, lets an idle sender do a part of the Sink's work.
	Merge *Merge
	// Idle says that a long wait for this receive is no news: it is not logged, and the peer is not told.
	Idle bool

	Err      error     // the outcome, once done
	Received int       // the length of the message
	Got      Signature // the signature of the message

	transfer
}

// A Message is a send that nothing received.
type Message struct {
	From      int
	Channel   Channel
	Signature Signature
	Size      int
}

// A stage is how far a request has come.
type stage uint8

const (
	done stage = iota

	queued    // a send, of which the peer knows nothing
	writing   // a send, whole in the frame being written
	offered   // a send that waits for the receiver
	streaming // a send that the receiver has asked for in pieces

	posted   // a receive with no message yet
	reading  // a receive of the frame being read
	accepted // a receive that waits for pieces
	copying  // a receive that copies from the sender's memory
)

// A transfer is the endpoint's part of a request, guarded by its lock.
type transfer struct {
	stage  stage
	busy   uint32 // 1 until done; read without the lock
	starts uint32 // tells one use from the next
	link   *link
	next   *Request
	waiter *waiter
	moved  int    // bytes so far
	offer  offer  // for a message that is not sent whole
	carry  []byte // the start of an element that the Sink has yet to get
}

// Done reports whether the request has ended, with its outcome in Err.
func (r *Request) Done() bool { return atomic.LoadUint32(&r.busy) == 0 }

func (r *Request) end(err error) {
	if r.Err, r.stage = err, done; err != nil {
		r.link.e.upsets++
	}
	if w := r.waiter; w != nil {
		r.waiter = nil
		w.wake()
	}
	atomic.StoreUint32(&r.busy, 0)
}

// A queue holds requests in order, without allocating.
type queue struct{ head, tail *Request }

func (q *queue) push(r *Request) {
	r.next = nil
	if q.head == nil {
		q.head = r
	} else {
		q.tail.next = r
	}
	q.tail = r
}

// remove takes out a request, if it is there.
func (q *queue) remove(r *Request) {
	var before *Request
	for at := &q.head; *at != nil; before, at = *at, &(*at).next {
		if *at == r {
			*at, r.next = r.next, nil
			if q.tail == r {
				q.tail = before
			}
			return
		}
	}
}

// first returns the oldest request on a channel, or nil.
func (q *queue) first(c Channel) *Request {
	r := q.head
	for r != nil && r.Channel != c {
		r = r.next
	}
	return r
}
