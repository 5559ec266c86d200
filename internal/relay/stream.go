package relay

import (
	"context"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/wide"
)

// A Stream is one broadcast at one gateway. The root's gateway writes all its bytes,
// and each of the others reads them. Even an empty one must be written or read once.
type Stream struct {
	group     *Group
	origin    int
	signature fabric.Signature
	left      int      // bytes beyond the current part
	part      *session // or nil between parts
	size, at  int      // of and in the part
}

// Stream begins a broadcast from the gateway with an index in the group.
func (g *Group) Stream(root int, signature fabric.Signature, bytes int) Stream {
	return Stream{group: g, origin: g.ranks[root], signature: signature, left: bytes}
}

// nextPart claims the session of the next part.
func (s *Stream) nextPart() {
	g := s.group
	s.part, s.size, s.at = g.engine.session(key{g.team, g.next, s.origin}), min(s.left, partSize), 0
	s.left -= s.size
	s.part.claimed = true
	g.next++
}

// Write copies the next bytes, and leaves the engine to send them.
func (s *Stream) Write(ctx context.Context, p []byte) error {
	e := s.group.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	for first := true; first || len(p) > 0; first = false {
		if s.part == nil {
			if err := s.launch(ctx); err != nil {
				return err
			}
		}
		part := s.part
		n := copy(part.data[s.at:], p)
		chunk := s.at / part.plan.Chunk
		p, s.at = p[n:], s.at+n
		for ; chunk < part.plan.Chunks() && chunk*part.plan.Chunk+part.plan.Size(chunk) <= s.at; chunk++ {
			part.node.Arrive(e.now(), wide.None, chunk)
		}
		if s.at == len(part.data) {
			part.used, s.part = true, nil
		}
		e.act(part)
	}
	return nil
}

// launch opens the next part, once the other sites have used enough of the earlier ones.
func (s *Stream) launch(ctx context.Context) error {
	g, e := s.group, s.group.engine
	for g.backlog+min(s.left, partSize) > mostBacklog || len(g.owed) >= mostMessages {
		// A site that took itself for the root of an earlier call will never use this one's message.
		for _, other := range e.sessions {
			if other.team == g.team && other.number < g.next && !other.claimed {
				return &fabric.MismatchError{Message: other.message(), Want: s.signature}
			}
		}
		if err := s.wait(ctx, e.change(), g.laggard()); err != nil {
			return err
		}
	}
	s.nextPart()
	o := opening{s.signature, g.ranks, g.plan(s.size)}
	e.open(s.part, o, o.append(nil))
	g.lend(s.part)
	return nil
}

// wait gives up the lock until it is woken. If that takes long, it has the rank watched meanwhile.
func (s *Stream) wait(ctx context.Context, wake <-chan struct{}, rank int) error {
	const long = 100 * time.Millisecond
	g := s.group
	g.engine.mu.Unlock()
	defer g.engine.mu.Lock()
	g.timer.Reset(long)
	defer g.timer.Stop()
	select {
	case <-wake:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-g.timer.C:
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var verdict error
	ended := make(chan struct{})
	go func(call fabric.Signature) {
		defer close(ended)
		verdict = g.watch(watching, rank, call)
	}(s.signature)
	select {
	case <-wake:
		stop()
		<-ended
		return nil
	case <-ended:
		return verdict
	}
}

// awaitPart waits until the root is heard from. If that made another call, the error is a [*fabric.MismatchError].
func (s *Stream) awaitPart(ctx context.Context) error {
	if s.part == nil {
		s.nextPart()
	}
	for s.part.plan == nil {
		if err := s.wait(ctx, s.part.progress, s.origin); err != nil {
			return err
		}
	}
	if s.part.signature != s.signature || len(s.part.data) != s.size {
		return &fabric.MismatchError{Message: s.part.message(), Want: s.signature, Room: s.size}
	}
	return nil
}

// Read fills p with the next bytes.
func (s *Stream) Read(ctx context.Context, p []byte) error {
	e := s.group.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	for first := true; first || len(p) > 0; first = false {
		if err := s.awaitPart(ctx); err != nil {
			return err
		}
		part, n := s.part, min(len(p), s.size-s.at)
		for !part.node.Complete() && (n == 0 || part.node.Ready() < s.at+n) {
			if err := s.wait(ctx, part.progress, s.origin); err != nil {
				return err
			}
		}
		copy(p[:n], part.data[s.at:])
		if p, s.at = p[n:], s.at+n; s.at == s.size {
			part.used, s.part = true, nil
			e.link(s.origin).post(header{kind: kindUsed, key: part.key}, nil)
			e.act(part)
		}
	}
	return nil
}
