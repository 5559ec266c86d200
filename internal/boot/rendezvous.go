package boot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/fabric/auth"
	"github.com/volley-hpc/volley/internal/topology"
)

// However a job is launched, its ranks meet in one way: each sends rank 0 a card, and
// when all have, gets the roster and its share of its host.

const (
	// protocol changes with anything that ranks say to each other.
	protocol       = 1
	rendezvousName = "rendezvous"
	maxCard        = 1 << 20
)

// A card introduces a rank.
type card struct {
	Protocol   int
	Rank, Size int
	HostID     string
	HostName   string
	Addresses  []netip.Addr
	Contact    fabric.Contact
	Machine    topology.Machine
	Transport  string
	Encrypt    bool
	Bind       bool
	Pretence   *Pretence `json:",omitempty"`
}

// An answer comes first; the roster follows unless it says what went wrong.
type answer struct {
	Refusal string            `json:",omitempty"`
	Lost    *fabric.RankError `json:",omitempty"`
	Share   topology.Share
}

type admission struct {
	roster fabric.Roster
	share  topology.Share
}

// attend is the part of every rank but 0.
func attend(ctx context.Context, conn *auth.Conn, mine card, timeout time.Duration) (a admission, err error) {
	defer conn.Drop()
	defer context.AfterFunc(ctx, conn.Drop)()
	var reply answer
	decoder := json.NewDecoder(patientReader{conn, timeout})
	if err = json.NewEncoder(conn).Encode(mine); err == nil {
		err = decoder.Decode(&reply)
	}
	switch {
	case reply.Lost != nil:
		return a, reply.Lost
	case reply.Refusal != "":
		return a, errors.New(reply.Refusal)
	case err == nil:
		a.share, err = reply.Share, decoder.Decode(&a.roster)
	}
	if ctx.Err() != nil {
		return a, context.Cause(ctx)
	}
	if err != nil {
		return a, &fabric.RankError{Rank: 0, Reason: "was lost while the ranks were joining: " + err.Error()}
	}
	return a, nil
}

// A patientReader gives each read the whole timeout.
type patientReader struct {
	conn    net.Conn
	timeout time.Duration
}

func (r patientReader) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(r.timeout)); err != nil {
		return 0, err
	}
	return r.conn.Read(p)
}

// A guest is a rank that waits at rank 0.
type guest struct {
	card
	conn *auth.Conn
}

// A reception is rank 0's part.
type reception struct {
	timeout  time.Duration
	guests   []guest // by rank; the first has no connection
	arrived  int
	arrivals chan guest
	leavers  chan *auth.Conn
	over     chan struct{}
}

// receive waits for the other ranks, as long as one comes within each timeout.
func receive(ctx context.Context, listener net.Listener, key *auth.Key, mine card, timeout time.Duration) (admission, error) {
	r := &reception{
		timeout: timeout, guests: make([]guest, mine.Size), arrived: 1,
		arrivals: make(chan guest), leavers: make(chan *auth.Conn), over: make(chan struct{}),
	}
	r.guests[0].card = mine
	go auth.Gate{Key: key, Name: rendezvousName, Patience: timeout, Callers: mine.Size, Admit: r.greet}.Serve(listener)
	err := r.gather(ctx)
	close(r.over)
	_ = listener.Close()
	if err != nil {
		bad := answer{Refusal: "rank 0 gave up: " + err.Error()}
		bad.Lost, _ = errors.AsType[*fabric.RankError](err)
		r.tellAll(func(int) answer { return bad }, nil)
		return admission{}, err
	}

	cards := make([]card, len(r.guests))
	for rank, g := range r.guests {
		cards[rank] = g.card
	}
	roster, shares := draw(cards)
	roster.Timeout = timeout
	encoded, err := json.Marshal(roster)
	r.tellAll(func(rank int) answer { return answer{Share: shares[rank]} }, encoded)
	return admission{roster, shares[0]}, err
}

// greet reads a caller's card, and then watches for it to leave.
func (r *reception) greet(conn *auth.Conn) {
	g := guest{conn: conn}
	if json.NewDecoder(io.LimitReader(conn, maxCard)).Decode(&g.card) != nil || conn.SetDeadline(time.Time{}) != nil {
		conn.Drop()
		return
	}
	select {
	case r.arrivals <- g:
	case <-r.over:
		r.tell(conn, answer{Refusal: "the job has all its ranks, or has given up"}, nil)
		return
	}
	_, _ = io.Copy(io.Discard, conn)
	select {
	case r.leavers <- conn:
	case <-r.over:
	}
}

func (r *reception) gather(ctx context.Context) error {
	const beats = 10
	ticker := time.NewTicker(r.timeout / beats)
	defer ticker.Stop()
	for idle, ticks := 0, 0; r.arrived < len(r.guests); {
		select {
		case g := <-r.arrivals:
			if err := r.admit(g); err != nil {
				go r.tell(g.conn, answer{Refusal: "rank 0 refused this rank: " + err.Error()}, nil)
			} else {
				idle = 0
			}
		case conn := <-r.leavers:
			for rank, g := range r.guests {
				if g.conn == conn {
					return &fabric.RankError{Rank: rank, Reason: "was lost while the ranks were joining"}
				}
			}
		case <-ticker.C:
			if idle++; idle == beats {
				return r.absence()
			}
			if ticks++; ticks%3 == 0 {
				r.reassure()
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (r *reception) admit(g guest) error {
	mine := r.guests[0]
	switch {
	case g.Protocol != mine.Protocol:
		return errors.New("it was built with another version of Volley")
	case g.Size != mine.Size:
		return fmt.Errorf("the job has %d ranks, not %d", mine.Size, g.Size)
	case g.Rank <= 0 || g.Rank >= mine.Size || r.guests[g.Rank].conn != nil:
		return fmt.Errorf("the job has no room for another rank %d", g.Rank)
	case g.Transport != mine.Transport:
		return fmt.Errorf("VOLLEY_TRANSPORT is %s there, and %s here", mine.Transport, g.Transport)
	}
	r.guests[g.Rank] = g
	r.guests[0].Addresses = preferLocal(mine.Addresses, g.conn)
	r.arrived++
	return nil
}

// reassure sends the guests white space, to show that rank 0 is still there.
func (r *reception) reassure() {
	for _, g := range r.guests {
		if g.conn != nil {
			_, _ = g.conn.Write([]byte{'\n'}) // greet notices a guest that has gone
		}
	}
}

func (r *reception) absence() error {
	var absent []int
	for rank, g := range r.guests[1:] {
		if g.conn == nil {
			absent = append(absent, rank+1)
		}
	}
	reason := fmt.Sprintf("has not joined within VOLLEY_TIMEOUT (%v)", r.timeout)
	if len(absent) > 1 {
		reason += "; nor has " + fabric.RankList(absent[1:])
	}
	return &fabric.RankError{Rank: absent[0], Reason: reason}
}

func (r *reception) tellAll(answerTo func(rank int) answer, roster []byte) {
	var told sync.WaitGroup
	for rank, g := range r.guests {
		if g.conn != nil {
			told.Go(func() { r.tell(g.conn, answerTo(rank), roster) })
		}
	}
	told.Wait()
}

// tell has no error to give: a rank that does not hear is missed by its neighbours.
func (r *reception) tell(conn *auth.Conn, a answer, roster []byte) {
	defer conn.Drop()
	if conn.SetWriteDeadline(time.Now().Add(r.timeout)) == nil && json.NewEncoder(conn).Encode(a) == nil {
		_, _ = conn.Write(roster)
	}
}
