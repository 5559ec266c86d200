package pgas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/volley-hpc/volley/internal/fabric"
)

// Send sends src to a rank, which may be this one. It may wait for the receiver.
// Messages from one rank to another with one tag arrive in order. A tag is not negative.
func Send[T any](ctx context.Context, t *Team, src []T, to, tag int) error {
	m, err := newMessage(ctx, t, src, to, tag)
	if err != nil {
		return fmt.Errorf("pgas: Send: %w", err)
	}
	t.ep.Send(&m.Request)
	_, err = m.end(t, "Send", t.ep.Wait(ctx, m.alone[:]...))
	return err
}

// Recv receives a rank's next message with the tag in dst[:n].
// A message that is longer than dst, or has another type, is a mismatch.
func Recv[T any](ctx context.Context, t *Team, dst []T, from, tag int) (n int, err error) {
	m, err := newMessage(ctx, t, dst, from, tag)
	if err != nil {
		return 0, fmt.Errorf("pgas: Recv: %w", err)
	}
	t.ep.Recv(&m.Request)
	return m.end(t, "Recv", t.ep.Wait(ctx, m.alone[:]...))
}

// SendRecv is [Send] and [Recv] at once, so that a ring of ranks cannot deadlock. dst may overlap src.
func SendRecv[T any](ctx context.Context, t *Team, dst []T, from int, src []T, to, tag int) (n int, err error) {
	in, errIn := newMessage(ctx, t, dst, from, tag)
	out, errOut := newMessage(ctx, t, src, to, tag)
	if err := cmp.Or(errIn, errOut); err != nil {
		return 0, fmt.Errorf("pgas: SendRecv: %w", err)
	}
	if overlap(in.Data, out.Data) {
		words := largeScratch.Get().(*[]uint64)
		defer largeScratch.Put(words)
		out.Data = append(reserve(words, len(out.Data))[:0], out.Data...)
	}
	t.ep.Send(&out.Request)
	t.ep.Recv(&in.Request)
	in.pair = [...]*fabric.Request{&in.Request, &out.Request}
	err = t.ep.Wait(ctx, in.pair[:]...)
	out.free()
	return in.end(t, "SendRecv", err)
}

// StartSend starts [Send] in the background. The message takes its place in the order now.
func StartSend[T any](ctx context.Context, t *Team, src []T, to, tag int) *Request {
	m, err := newMessage(ctx, t, src, to, tag)
	if err == nil {
		t.ep.Send(&m.Request)
	}
	return m.endInBackground(ctx, t, "Send", err)
}

// StartRecv starts [Recv] in the background. The receive takes its place in the order now.
func StartRecv[T any](ctx context.Context, t *Team, dst []T, from, tag int) *Request {
	m, err := newMessage(ctx, t, dst, from, tag)
	if err == nil {
		t.ep.Recv(&m.Request)
	}
	return m.endInBackground(ctx, t, "Recv", err)
}

// A message is one send or receive.
type message struct {
	fabric.Request
	elem    reflect.Type
	element *element
	alone   [1]*fabric.Request // lists for Wait
	pair    [2]*fabric.Request
}

var messages = sync.Pool{New: func() any {
	m := new(message)
	m.alone[0] = &m.Request
	return m
}}

func newMessage[T any](ctx context.Context, t *Team, data []T, peer, tag int) (*message, error) {
	m := messages.Get().(*message)
	if elem := reflect.TypeFor[T](); m.elem != elem {
		m.elem, m.element = elem, elementOf(elem)
	}
	if err := cmp.Or(m.element.problem, t.checkRank("rank", peer), ctx.Err()); err != nil {
		return nil, err
	}
	switch {
	case t.closed.Load():
		return nil, fmt.Errorf("the team is %w", ErrClosed)
	case tag < 0:
		return nil, fmt.Errorf("tag %d is negative", tag)
	}
	m.Peer, m.Channel, m.Data = t.members[peer], fabric.Channel{Team: t.id, Tag: int64(tag)}, bytesOf(data)
	if m.element.size == 0 {
		m.Data = make([]byte, len(data)) // so that the receiver learns their number
	}
	// The two ends must agree on the signature, so it holds the size of an element, and not the count.
	m.Signature = fabric.Signature{uint64(m.element.size), ^uint64(0), uint64(messageName) | m.element.code}
	return m, nil
}

func (m *message) free() {
	m.Data = nil
	messages.Put(m)
}

// end frees the message, and returns the elements received and the call's error, given that of its wait.
func (m *message) end(t *Team, call string, err error) (int, error) {
	defer m.free()
	if err == nil {
		return m.Received / max(m.element.size, 1), nil
	}
	if refusal, ok := errors.AsType[*fabric.MismatchError](err); ok {
		room := fabric.Message{Channel: m.Channel, Signature: m.Signature, Size: len(m.Data)}
		err = fmt.Errorf("%w: rank %d called Send with %s, but rank %d called Recv with room for %s",
			ErrMismatch, refusal.From, describeSent(refusal.Message), t.ep.Rank(), describeSent(room))
		t.ep.Linger()
		t.ep.Revoke(t.id, err)
	} else if m.Received > 0 && t.ep.Err(t.id) == nil {
		// A later receive must not take the next message for this one.
		t.ep.Revoke(t.id, fmt.Errorf("%s lost a message from rank %d: %w", call, m.Peer, err))
	}
	return 0, t.explain(call, err)
}

func (m *message) endInBackground(ctx context.Context, t *Team, call string, refusal error) *Request {
	return inBackground(func(r *Request) (err error) {
		if refusal != nil {
			return fmt.Errorf("pgas: %s: %w", call, refusal)
		}
		r.count, err = m.end(t, call, t.ep.Wait(ctx, m.alone[:]...))
		return err
	})
}

// explain returns the error of a call that is not collective.
func (t *Team) explain(call string, err error) error {
	switch {
	case err == nil:
		return nil
	case t.ep.Err(t.id) != nil:
		return t.report(call, err)
	}
	return fmt.Errorf("pgas: %s: %w", call, err)
}

func describeSent(m fabric.Message) string {
	count := uint64(m.Size) / max(m.Signature[0], 1)
	return fmt.Sprintf("%d %s and tag %d", count, typeName(m.Signature[2]), m.Channel.Tag)
}
