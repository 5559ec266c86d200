package fabric

import (
	"errors"
	"fmt"
)

// A RankError names a rank that died, froze, was cut off, failed, or finished while another waited for it.
type RankError struct {
	Rank   int    // in the whole job
	Reason string // completes the sentence "rank N ..."
}

func (e *RankError) Error() string { return fmt.Sprintf("rank %d %s", e.Rank, e.Reason) }

// A MismatchError ends a receive whose message has another signature, or is too long.
// None of the message is delivered.
type MismatchError struct {
	Message
	Want Signature
	Room int
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("rank %d sent %d bytes of call %x, for a receive of at most %d bytes of call %x",
		e.From, e.Size, e.Signature, e.Room, e.Want)
}

// A RevokedError ends the requests of a team that a rank revoked.
type RevokedError struct {
	Rank   int
	Reason string
}

func (e *RevokedError) Error() string { return fmt.Sprintf("on rank %d: %s", e.Rank, e.Reason) }

var (
	// ErrCanceled ends a request that was given to [Endpoint.Cancel].
	ErrCanceled = errors.New("the transfer was canceled")
	// ErrAbandoned ends a receive whose sender canceled midway.
	ErrAbandoned = errors.New("the sender abandoned the message")
	// ErrClosed is the error of an endpoint or a segment that is used after its Close.
	ErrClosed = errors.New("used after Close")
)
