package fabric

import (
	"context"
	"errors"
	"net"
	"time"
)

// This file fixes the interface while its parts land in files of their own.

var errPending = errors.New("fabric: not built yet")

type transfer struct{}

// A Place is where a rank runs.
type Place struct {
	Host     int    // hosts are numbered from 0 in the order of their lowest ranks
	Region   int    // the NUMA region within the host; 0 for all if the host's ranks are not bound to regions
	HostName string // for people and topology files
}

// An Endpoint is one rank's access to the others. All methods are safe from many goroutines.
type Endpoint struct{}

func (e *Endpoint) Rank() int { return 0 }
func (e *Endpoint) Size() int { return 1 }

// Places lists where each rank runs. It is the same on all ranks, and must not be changed.
func (e *Endpoint) Places() []Place { return nil }

// SharesMemory reports whether messages to the peer go through shared memory.
func (e *Endpoint) SharesMemory(peer int) bool { return false }

// Crowded reports whether some host has more ranks than CPUs. It is the same on all ranks.
func (e *Endpoint) Crowded() bool { return false }

// Timeout is VOLLEY_TIMEOUT.
func (e *Endpoint) Timeout() time.Duration { return 0 }

// Send and Recv start a request and never block. Small sends are usually done on return.
// Requests move only while some goroutine is in Wait or WaitAny; then all of them move.
func (e *Endpoint) Send(r *Request) {}
func (e *Endpoint) Recv(r *Request) {}

// Done reports whether the request has ended, with its outcome in Err.
func (r *Request) Done() bool { return true }

// Wait returns when all the requests are done. If one fails or the context ends, it cancels
// the rest and returns that error. Either way nothing touches their data afterwards.
func (e *Endpoint) Wait(ctx context.Context, requests ...*Request) error { return errPending }

// WaitAny returns the index of a request that is done (nil entries are skipped), or -1 at the
// deadline, if that is not zero. The error is the context's. It cancels nothing.
func (e *Endpoint) WaitAny(ctx context.Context, deadline time.Time, requests ...*Request) (int, error) {
	return -1, errPending
}

// Cancel ends a request now, unless it is done. A receive that had no message yet leaves it for
// the next receive; otherwise the rest is dropped, and the send succeeds. A send that has not
// been matched vanishes; otherwise its receive ends with ErrAbandoned.
func (e *Endpoint) Cancel(r *Request) {}

// Connect opens the connections to the peers ahead of their first use, all at once.
func (e *Endpoint) Connect(ctx context.Context, peers ...int) error { return errPending }

// Revoke fails the team's requests, present and future, on every rank, with a *RevokedError.
// Here they fail with the reason itself.
func (e *Endpoint) Revoke(team uint64, reason error) {}

// Err returns the error that has ended the job, or else the one that revoked the team, or nil.
func (e *Endpoint) Err(team uint64) error { return errPending }

// OnStall sets a function that hears, on a goroutine of the endpoint's, that a peer has long been
// waiting for this rank (after 0.1 s, then about each second). Comparing calls there finds
// mismatches in which no message arrives. It may call Revoke.
func (e *Endpoint) OnStall(hear func(from int, c Channel, s Signature)) {}

// Describe sets how the log of a long wait names a call.
func (e *Endpoint) Describe(name func(Channel, Signature) string) {}

// A Topic selects the handler of a notice.
type Topic uint8

// Notify sends up to 64 KiB out of band, in order, without blocking. The peer's handler runs
// on a goroutine of the endpoint's, even while the peer is busy, and must not block.
// Notices that come before their handler is set are kept for it.
func (e *Endpoint) Notify(peer int, topic Topic, body []byte)               {}
func (e *Endpoint) Handle(topic Topic, handler func(from int, body []byte)) {}

// Echo times sending some bytes to a peer, which may be busy, and getting a short answer.
// Connecting is not counted.
func (e *Endpoint) Echo(ctx context.Context, peer, bytes int) (time.Duration, error) {
	return 0, errPending
}

// Traffic returns the payload bytes that this rank has sent to a peer, by messages and puts, or got from it by gets.
func (e *Endpoint) Traffic(peer int) int64 { return 0 }

// A Segment is this rank's part of some memory that other ranks reach without its help.
// Messages whose data lie in a segment are read in place by receivers on the same host.
type Segment struct{}

// Expose makes size bytes of zeros, aligned to a page. The parts of one allocation have the same
// id and size on all its ranks. The caller synchronises after Expose and before Close.
func (e *Endpoint) Expose(team, id uint64, size int) (*Segment, error) { return nil, errPending }

// Bytes stays addressable after Close, as private zeros.
func (s *Segment) Bytes() []byte { return nil }
func (s *Segment) Close() error  { return errPending }

// View returns a peer's part as memory, or nil if the peer shares none with this rank. It is valid until Close.
func (s *Segment) View(ctx context.Context, peer int) ([]byte, error) { return nil, errPending }

// Put and Get are complete on return, and check their bounds. Offsets are in bytes.
func (s *Segment) Put(ctx context.Context, peer, offset int, src []byte) error { return errPending }
func (s *Segment) Get(ctx context.Context, peer, offset int, dst []byte) error { return errPending }

// An AtomicOp is an indivisible update of an aligned word.
type AtomicOp uint8

// The atomic operations.
const (
	Load AtomicOp = iota
	Swap
	Add
	AddFloat
	And
	Or
	Xor
	CompareAndSwap
)

// An Atomic is an operation on the word of Width bytes, 4 or 8, at Offset.
type Atomic struct {
	Op             AtomicOp
	Width, Offset  int
	Value, Compare uint64
}

// Atomic returns the word's earlier value, and wakes the peer's Await.
func (s *Segment) Atomic(ctx context.Context, peer int, a Atomic) (uint64, error) {
	return 0, errPending
}

// PutSignal is Put and then Atomic on the signals segment, which may be s, in one trip.
func (s *Segment) PutSignal(ctx context.Context, peer, offset int, src []byte, signals *Segment, a Atomic) error {
	return errPending
}

// Await waits until Atomic or PutSignal has made this rank's word satisfy ready, and returns it.
func (s *Segment) Await(ctx context.Context, offset, width int, ready func(uint64) bool) (uint64, error) {
	return 0, errPending
}

// DialSide opens an authenticated connection to a peer, for the caller's own protocol.
// It is a *tls.Conn or, with encryption off, a *net.TCPConn. The caller closes it.
func (e *Endpoint) DialSide(ctx context.Context, peer int) (net.Conn, error) { return nil, errPending }

// AcceptSide returns the next connection that a peer opened with DialSide.
func (e *Endpoint) AcceptSide(ctx context.Context) (from int, c net.Conn, err error) {
	return 0, nil, errPending
}

// Context ends when the job fails or the endpoint closes. Its cause is the *RankError or ErrClosed.
func (e *Endpoint) Context() context.Context { return nil }

// Suspect reports a broken connection to a peer. Unless the real culprit is named within a moment,
// the job fails in the peer's name. It blocks until then, and returns the job's error.
func (e *Endpoint) Suspect(peer int, cause error) error { return errPending }

// TeamContext ends when the team is revoked, or with Context. Its cause is Err(team).
func (e *Endpoint) TeamContext(team uint64) context.Context { return nil }
