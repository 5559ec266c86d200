package relay

import (
	"math"
	"slices"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/wide"
)

// A session is one message at one gateway. It lasts until the program has taken the
// message, the children have all of it, and both parents have been heard from.
type session struct {
	key
	opening // zero while the program waits for it
	serial  int
	self    int // node
	node    *wide.Node
	data    []byte

	// A parent knows nothing of the message until it has sent its opening. Signals wait for that.
	unheard  []int
	deferred []wide.Action

	claimed, used bool          // by the program
	progress      chan struct{} // wakes the program
}

func (s *session) chunk(i int) []byte { return s.data[i*s.plan.Chunk:][:s.plan.Size(i)] }

func (s *session) message() fabric.Message {
	return fabric.Message{From: s.origin, Channel: fabric.Channel{Team: s.team}, Signature: s.signature, Size: len(s.data)}
}

func (e *Engine) session(k key) *session {
	if e.sessions[k] == nil {
		e.sessions[k] = &session{key: k, progress: make(chan struct{}, 1)}
	}
	return e.sessions[k]
}

// open starts a session's node, and passes the opening on.
func (e *Engine) open(s *session, o opening, encoded []byte) {
	e.serial++
	s.opening, s.serial, s.self = o, e.serial, slices.Index(o.ranks, e.rank)
	s.node, s.data = wide.NewNode(o.plan, s.self, wide.Patient), e.buffer(o.plan.Bytes)
	if !o.plan.Whole() {
		e.bulky++
	}
	for _, edge := range o.plan.Inbound(s.self) {
		if edge.From != wide.None {
			s.unheard = append(s.unheard, edge.From)
		}
	}
	for _, edge := range o.plan.Outbound(s.self) {
		l := e.link(o.ranks[edge.To])
		if o.plan.Whole() {
			e.ping(l)
		}
		l.post(header{kind: kindOpen, key: s.key}, encoded)
	}
	nudge(s.progress)
}

func (e *Engine) hearOpening(peer int, k key, body []byte) error {
	s := e.sessions[k]
	if s == nil || s.plan == nil {
		o, err := parseOpening(body, len(e.siteOf))
		if err != nil {
			return err
		}
		self := slices.Index(o.ranks, e.rank)
		if self < 0 || o.ranks[o.plan.Root] != k.origin || treeFrom(o, self, peer) < 0 {
			return errMalformed
		}
		s = e.session(k)
		e.open(s, o, body)
		e.announce()
		if e.awaited = append(e.awaited, s); len(e.awaited) == 1 {
			s.node.Start(e.now() - o.plan.Reach(self, treeFrom(o, self, peer)))
		}
	}
	s.unheard = slices.DeleteFunc(s.unheard, func(parent int) bool { return s.ranks[parent] == peer })
	deferred := s.deferred
	s.deferred = nil
	for _, a := range deferred {
		e.signal(s, a)
	}
	e.act(s)
	return nil
}

// treeFrom returns the tree in which a rank is a node's parent, or -1.
func treeFrom(o opening, node, rank int) int {
	inbound := o.plan.Inbound(node)
	return slices.IndexFunc(inbound[:], func(e wide.Edge) bool { return e.From != wide.None && o.ranks[e.From] == rank })
}

// hear takes a signal or a chunk.
func (e *Engine) hear(s *session, l *link, h header, body []byte, began float64) error {
	from, tree := slices.Index(s.ranks, l.peer), treeFrom(s.opening, s.self, l.peer)
	switch {
	case from < 0 || h.chunk >= s.plan.Chunks():
		return errMalformed
	case h.kind != kindChunk:
		s.node.Hear(e.now(), from, wide.Verb(h.kind), h.chunk)
	case tree < 0 || len(body) != s.plan.Size(h.chunk):
		return errMalformed
	case !s.node.Complete():
		if !s.node.Holds(h.chunk) {
			copy(s.chunk(h.chunk), body)
			s.node.Arrive(e.now(), from, h.chunk)
			nudge(s.progress)
		}
		e.time(s, l, tree, len(body), began)
		if s.node.Complete() {
			e.complete(s)
		}
	}
	e.act(s)
	return nil
}

// complete tells the root, and starts the clock of the message that was queued behind this one.
func (e *Engine) complete(s *session) {
	e.link(s.origin).post(header{kind: kindHeld, key: s.key}, nil)
	i := slices.Index(e.awaited, s)
	if e.awaited = slices.Delete(e.awaited, i, i+1); i == 0 && len(e.awaited) > 0 {
		e.awaited[0].node.Start(e.now())
		e.act(e.awaited[0])
	}
}

// act carries out what a session's node has decided.
func (e *Engine) act(s *session) {
	for actions := s.node.Actions(); len(actions) > 0; actions = s.node.Actions() {
		served := wide.None
		for _, a := range actions {
			switch a.Verb {
			case wide.Send:
				e.link(s.ranks[a.Peer]).grant(grant{s, a.Chunk})
				served = a.Peer
			case wide.Withdraw:
				e.link(s.ranks[a.Peer]).withdraw(grant{s, a.Chunk})
			default:
				e.signal(s, a)
			}
		}
		// A whole message fits in a socket's buffer, so the next child need not wait for it.
		if served != wide.None {
			s.node.Sent(served)
		}
	}
	if len(e.awaited) > 0 && e.awaited[0] == s {
		if when := s.node.Alarm(); !math.IsInf(when, 1) {
			e.alarm.Reset(time.Duration(min(when-e.now(), 3600)*float64(time.Second)) + time.Microsecond)
		}
	}
	if s.used && len(s.unheard) == 0 && s.node.Retired() {
		delete(e.sessions, s.key)
		e.recycle(s.data)
		if !s.plan.Whole() {
			e.bulky--
		}
	}
}

func (e *Engine) signal(s *session, a wide.Action) {
	if a.Verb != wide.Have && slices.Contains(s.unheard, a.Peer) {
		s.deferred = append(s.deferred, a)
		return
	}
	e.link(s.ranks[a.Peer]).post(header{kind: kind(a.Verb), key: s.key, chunk: a.Chunk}, nil)
}

func (e *Engine) ring() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.awaited) > 0 && e.ctx.Err() == nil {
		e.awaited[0].node.Tick(e.now())
		e.act(e.awaited[0])
	}
}
