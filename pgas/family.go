package pgas

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/survey"
)

// A family is a world and the teams split from it.
type family struct {
	finished atomic.Bool // the world is being closed
	ep       *fabric.Endpoint
	sites    *survey.Job // nil if the job is in one site; set while joining

	mu      sync.Mutex
	ids     uint64 // handed out
	teams   map[uint64]*Team
	retired []*Team       // the last few that were closed, whose calls a slower rank may still ask about
	stalls  map[int]stall // by rank of the job
}

// A stall is a peer's wait in a call of which this rank has no record.
type stall struct {
	channel   fabric.Channel
	signature fabric.Signature
	since     time.Time
}

func newFamily(ep *fabric.Endpoint) *family {
	f := &family{ep: ep, teams: map[uint64]*Team{}, stalls: map[int]stall{}}
	ep.OnStall(f.hearStall)
	ep.Handle(askTopic, f.hearQuestion)
	ep.Describe(describeMessage)
	return f
}

// newID returns a team id that no other rank can return.
func (f *family) newID() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ids++
	return f.ids<<rankBits | uint64(f.ep.Rank())
}

func (f *family) newTeam(id uint64, members []int) *Team {
	t := &Team{ep: f.ep, family: f, id: id, members: members, rank: slices.Index(members, f.ep.Rank())}
	t.arrangeSites()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.teams[id] = t
	return t
}

func (f *family) open() []*Team {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Values(f.teams))
}

// known returns the open teams, and those closed lately.
func (f *family) known() []*Team {
	teams := f.open()
	f.mu.Lock()
	defer f.mu.Unlock()
	return append(teams, f.retired...)
}

func (f *family) find(id uint64) *Team {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.retired, func(t *Team) bool { return t.id == id }); i >= 0 {
		return f.retired[i]
	}
	return f.teams[id]
}

// forget frees what a closed team holds.
func (f *family) forget(t *Team) {
	const remembered = 32
	t.mu.Lock()
	t.plans, t.executor = plans{}, executor{}
	t.mu.Unlock()

	f.mu.Lock()
	defer f.mu.Unlock()
	if f.teams[t.id] != t {
		return
	}
	delete(f.teams, t.id)
	if f.retired = append(f.retired, t); len(f.retired) > remembered {
		f.retired = slices.Delete(f.retired, 0, 1)
	}
}

// stalledFor returns how long a peer has been reporting the same wait.
func (f *family) stalledFor(from int, channel fabric.Channel, signature fabric.Signature) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.stalls[from]; s.channel == channel && s.signature == signature {
		return time.Since(s.since)
	}
	f.stalls[from] = stall{channel, signature, time.Now()}
	return 0
}
