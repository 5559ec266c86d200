package fabric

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
	Unit int  // the size of the elements that Sink takes
	// AnySignature lets a receive take a message whatever its signature.
	AnySignature bool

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
