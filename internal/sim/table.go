package sim

import (
	"math"

	"github.com/volley-hpc/volley/internal/schedule"
)

// A Table is a collective to replay: each rank's row, over elements of Unit bytes.
type Table struct {
	Row  func(rank int) schedule.Row
	Unit int
	// Start, unless nil, is when each rank makes the call.
	Start []float64
}

// header is the bytes that each message adds.
const header = 64

// Replay times a table. Steps overlap as far as their rows allow. Sends do not wait
// for their receivers, and copying and arithmetic take no time.
func Replay(network Network, table Table) Result {
	w := NewWorld(network)
	finish := make([]float64, network.Ranks())
	players := make([]*player, len(finish))
	for rank := range players {
		finish[rank] = math.Inf(1)
		p := &player{world: w, all: players, rank: rank, unit: table.Unit, finish: &finish[rank]}
		p.load(table.Row(rank))
		players[rank] = p
		start := 0.0
		if table.Start != nil {
			start = table.Start[rank]
		}
		w.At(start, func() { p.called = true; p.advance() })
	}
	w.Run()
	return w.result(finish)
}

// A player runs one rank's row.
type player struct {
	world  *World
	all    []*player
	rank   int
	unit   int
	steps  []progress
	oldest int           // the first step that has not ended
	inbox  map[int][]int // for each peer, the steps that await its messages, in order
	called bool
	finish *float64
}

type progress struct {
	needs          schedule.Needs
	peer, elements int
	sends          bool
	started        bool
	settled        bool // it has no message that is still to leave or arrive
}

func (s *progress) ended() bool { return s.started && s.settled }

func (p *player) load(row schedule.Row) {
	p.steps, p.inbox = make([]progress, len(row.Steps)), map[int][]int{}
	for i, step := range row.Steps {
		sends := step.Kind == schedule.Send
		p.steps[i] = progress{needs: row.Needs(i), peer: step.Peer, elements: step.Len(), sends: sends, settled: !sends && !step.Receives()}
		if step.Receives() {
			p.inbox[step.Peer] = append(p.inbox[step.Peer], i)
		}
	}
}

// advance starts every step that may start. Needs point backwards, so one pass is enough.
func (p *player) advance() {
	if !p.called {
		return
	}
	var unstarted, unended uint64 // the steps before step i, in the form of schedule.Needs
	for i := p.oldest; i < min(len(p.steps), p.oldest+schedule.Window); i++ {
		s := &p.steps[i]
		if !s.started && s.needs.Started&unstarted == 0 && s.needs.Ended&unended == 0 {
			p.start(s)
		}
		unstarted, unended = shiftIn(unstarted, !s.started), shiftIn(unended, !s.ended())
		if i == p.oldest && s.ended() {
			p.oldest++
		}
	}
	if p.oldest == len(p.steps) {
		*p.finish = min(*p.finish, p.world.now)
	}
}

func shiftIn(bits uint64, top bool) uint64 {
	if top {
		return bits>>1 | 1<<63
	}
	return bits >> 1
}

func (p *player) start(s *progress) {
	if s.started = true; s.sends {
		p.world.Send(p.rank, s.peer, header+s.elements*p.unit,
			func() { s.settled = true; p.advance() },
			func() { p.all[s.peer].receive(p.rank) })
	}
}

func (p *player) receive(from int) {
	p.steps[p.inbox[from][0]].settled = true
	p.inbox[from] = p.inbox[from][1:]
	p.advance()
}
