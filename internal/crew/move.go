package crew

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/spread"
	"github.com/volley-hpc/volley/internal/trace"
)

// An exchange is a round that is under way.
type exchange struct {
	*member
	*command
	requests []*fabric.Request
	arrivals []arrival
	start    time.Time
	staged   int        // bytes of the member's staging in use
	merging  sync.Mutex // messages of several peers may merge into the same bytes
}

// An arrival is bytes from another rank, for the trace.
type arrival struct {
	from  int
	bytes int64
}

func (m *member) rank() int {
	if m.link == nil {
		return 0
	}
	return m.link.rank
}

// startRound begins all of a round's moves but its patches. The exchange must be finished, even after an error.
func (m *member) startRound(c *command, round spread.Round) (*exchange, error) {
	x := &exchange{member: m, command: c}
	if trace.On {
		x.start = time.Now()
	}
	// Receives come first, so that no message has to be held for one.
	for _, step := range [...]func(*spread.Move) error{x.receive, x.send, x.moveWithin} {
		for i := range round {
			if round[i].Op == spread.Patch {
				continue
			}
			if err := step(&round[i]); err != nil {
				return x, err
			}
		}
	}
	return x, nil
}

func (x *exchange) finish() error {
	if len(x.requests) == 0 && len(x.arrivals) == 0 {
		return nil
	}
	if err := x.wait(x.requests...); err != nil {
		return err
	}
	for _, a := range x.arrivals {
		trace.Transfer(x.link.name(a.from), x.link.name(x.rank()), a.bytes, x.start)
	}
	return nil
}

func (x *exchange) note(from int, bytes int64) {
	if trace.On {
		x.arrivals = append(x.arrivals, arrival{from, bytes})
	}
}

// messages divides a set: each long span travels by itself, and the rest are packed together.
func messages(set region.Set, visit func(region.Set)) {
	const long = 32 << 10
	var short region.Set
	for i, span := range set {
		if span.Size() >= long || len(set) == 1 {
			visit(set[i : i+1])
		} else {
			short = append(short, span)
		}
	}
	if len(short) > 0 {
		visit(short)
	}
}

func (x *exchange) send(move *spread.Move) error {
	if move.From != x.rank() || move.To == x.rank() {
		return nil
	}
	source := x.command.memories[move.Slot]
	if err := x.use(source, move.Set, nil); err != nil {
		return err
	}
	messages(move.Set, func(set region.Set) {
		r := x.link.request(move.To, data, set[0].Of(source.bytes))
		if len(set) > 1 {
			r.Data = pack(x.stage(int(set.Size())), source.bytes, set)
		}
		r.Unit = x.unit(move, set)
		x.link.Send(r)
		x.requests = append(x.requests, r)
	})
	return nil
}

// unit returns the size of the elements in which a message is unpacked or merged, or 0
// if it is received in place.
func (x *exchange) unit(move *spread.Move, message region.Set) int {
	if move.Op == spread.Merge {
		return int(x.kernel.Buffers[move.Buffer].ElemSize)
	}
	return min(len(message)-1, 1)
}

// stage returns empty room that lasts until the exchange is finished.
func (x *exchange) stage(size int) []byte {
	const mostKept = 16 << 20
	if x.staged+size > mostKept {
		return make([]byte, 0, size)
	}
	if x.staged += size; x.staged > len(x.staging) {
		x.staging = make([]byte, min(2*x.staged, mostKept))
	}
	return x.staging[x.staged-size : x.staged-size : x.staged]
}

func pack(dst, memory []byte, set region.Set) []byte {
	for _, span := range set {
		dst = append(dst, span.Of(memory)...)
	}
	return dst
}

func replace(dst, src []byte) { copy(dst, src) }

// open prepares the target of a move, and returns how bytes are put there.
func (x *exchange) open(move *spread.Move, target spread.Piece) (put func(dst, src []byte), err error) {
	memory := x.command.memories[target.Slot]
	if move.Op == spread.Replace {
		return replace, x.use(memory, nil, target.Set)
	}
	buffer := &x.kernel.Buffers[move.Buffer]
	merge := buffer.Merger.Merge
	if memory.store == nil && spread.HasAtomics(x.kernel, move.Buffer) {
		merge = mergeAtomically(buffer, &memory.bytes[target.Set[0].Start])
	}
	return func(dst, src []byte) {
		x.merging.Lock()
		defer x.merging.Unlock()
		merge(dst, src)
	}, x.use(memory, target.Set, target.Set)
}

func (x *exchange) receive(move *spread.Move) error {
	if move.To != x.rank() || move.From == x.rank() {
		return nil
	}
	target := move.Target()
	put, err := x.open(move, target)
	if err != nil {
		return err
	}
	bytes := x.command.memories[target.Slot].bytes
	messages(target.Set, func(set region.Set) {
		r := x.link.request(move.From, data, set[0].Of(bytes))
		if r.Unit = x.unit(move, set); r.Unit > 0 {
			r.Data, r.Sink = bytes[:set.Size()], &unpacker{memory: bytes, rest: set, put: put}
		}
		x.link.Recv(r)
		x.requests = append(x.requests, r)
	})
	x.note(move.From, target.Set.Size())
	return nil
}

// An unpacker deals a message among the spans of a set.
type unpacker struct {
	memory []byte
	span   []byte // what is left of the one begun
	rest   region.Set
	put    func(dst, src []byte)
}

func (u *unpacker) Consume(_ int, piece []byte) {
	for len(piece) > 0 {
		if len(u.span) == 0 {
			u.span, u.rest = u.rest[0].Of(u.memory), u.rest[1:]
		}
		n := min(len(piece), len(u.span))
		u.put(u.span[:n], piece[:n])
		u.span, piece = u.span[n:], piece[n:]
	}
}

func (x *exchange) moveWithin(move *spread.Move) error {
	if move.From != move.To {
		return nil
	}
	from, to := x.command.memories[move.Slot], x.command.memories[move.Into]
	put, err := x.open(move, move.Target())
	if err = errors.Join(err, x.use(from, move.Set, nil)); err != nil {
		return err
	}
	for _, span := range move.Set {
		put(span.Shift(move.Shift).Of(to.bytes), span.Of(from.bytes))
	}
	return nil
}

// A snapshot is a watched piece from before the items ran.
type snapshot struct {
	*spread.Watch
	spans [][]byte
}

func (m *member) watch(c *command) (snapshots []snapshot, err error) {
	for i := range c.Row.Watches {
		s := snapshot{Watch: &c.Row.Watches[i]}
		memory := c.memories[s.Slot]
		if err := m.use(memory, s.Set, nil); err != nil {
			return nil, err
		}
		rest := reader(pack(make([]byte, 0, s.Set.Size()), memory.bytes, s.Set))
		for _, span := range s.Set {
			s.spans = append(s.spans, rest.take(span.Size()))
		}
		snapshots = append(snapshots, s)
	}
	return snapshots, nil
}

// appendChanges appends each run of cells in a set that has changed, after its distance from the last.
func (s *snapshot) appendChanges(letter, now []byte, set region.Set) []byte {
	var end int64
	i := 0
	for _, span := range set {
		for s.Set[i].End < span.End {
			i++
		}
		s.Cells.Changed(span.Shift(-s.Set[i].Start).Of(s.spans[i]), span.Of(now), span.Start-s.Offset+s.Cells[len(s.Cells)-1], func(run region.Span) {
			run = run.Shift(span.Start)
			letter, end = appendBlob(binary.AppendVarint(letter, run.Start-end), run.Of(now)), run.End
		})
	}
	return letter
}

// patch sends the changes that a round asks for, and then applies those of other ranks, in rank order.
func (x *exchange) patch(round spread.Round, snapshots []snapshot) error {
	for _, move := range round {
		if move.Op == spread.Patch && move.From == x.rank() {
			memory := x.command.memories[move.Slot]
			if err := x.use(memory, move.Set, nil); err != nil {
				return err
			}
			s := snapshots[slices.IndexFunc(snapshots, func(s snapshot) bool { return s.Slot == move.Slot })]
			x.requests = x.link.post(x.requests, move.To, patches, s.appendChanges(newLetter(), memory.bytes, move.Set))
		}
	}
	for _, move := range round {
		if move.Op == spread.Patch && move.To == x.rank() {
			memory := x.command.memories[move.Into]
			changes, err := x.await(x.link.mailbox(move.From, patches))
			if err = errors.Join(err, x.use(memory, move.Set, move.Set)); err != nil {
				return err
			}
			x.note(move.From, int64(len(changes)))
			for at := int64(0); len(changes) > 0; {
				at += changes.number()
				at += int64(copy(memory.bytes[at:], changes.blob()))
			}
		}
	}
	return nil
}
