package boot

import (
	"errors"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/fabric/auth"
	"github.com/volley-hpc/volley/internal/topology"
)

func TestTheRosterFollowsHostsAndRegions(t *testing.T) {
	twoRegions := topology.Machine{CPUs: []topology.CPU{{ID: 0, Core: 0, Region: 0}, {ID: 1, Core: 1, Region: 1}}}
	var cards []card
	for _, host := range []string{"b", "a", "b", "a", "c", "a"} {
		cards = append(cards, card{HostID: host, HostName: host, Machine: twoRegions, Bind: true, Transport: transportAuto, Encrypt: host == "c"})
	}
	roster, shares := draw(cards)
	var places [][2]int
	for _, m := range roster.Members {
		places = append(places, [2]int{m.Host, m.Region})
	}
	if want := [][2]int{{0, 0}, {1, 0}, {0, 1}, {1, 0}, {2, 0}, {1, 1}}; !slices.Equal(places, want) {
		t.Errorf("the places are %v", places)
	}
	if want := []fabric.Host{{Name: "b"}, {Name: "a", Crowded: true}, {Name: "c"}}; !reflect.DeepEqual(roster.Hosts, want) {
		t.Errorf("the hosts are %v", roster.Hosts)
	}
	if !roster.Encrypt || shares[4].Threads != 2 {
		t.Errorf("encryption is %v though one rank wants it; the lone rank has %d threads", roster.Encrypt, shares[4].Threads)
	}
}

func TestTimeouts(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 30 * time.Second, "2m\r\n": 2 * time.Minute, "5": 5 * time.Second, "0": 0, "-1s": 0, "1ms": 0} {
		t.Setenv("VOLLEY_TIMEOUT", text)
		if got, err := readTimeout(); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

const testSecret = "a secret for these tests"

// rankZero starts to join a job of three.
func rankZero(t *testing.T) (Config, <-chan error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	config, outcome := Config{Size: 3, Address: listener.Addr().String(), Secret: testSecret, Timeout: time.Minute}, make(chan error, 4)
	mine := config
	mine.Listener = listener
	go func() { outcome <- joinAndClose(t, mine, 0) }()
	return config, outcome
}

func joinAndClose(t *testing.T, c Config, rank int) error {
	c.Rank = rank
	job, err := c.Join(t.Context())
	if err != nil {
		return err
	}
	return job.Close(func([]fabric.Message) error { return nil })
}

func knock(t *testing.T, c Config, text string) *auth.Conn {
	key, _ := auth.NewKey(c.Secret)
	conn, err := key.Dial(t.Context(), rendezvousName, []auth.Address{{Network: "tcp", Name: c.Address}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Drop)
	_, _ = io.WriteString(conn, text)
	return conn
}

func TestBadCardsAndRepeatedRanksAreTurnedAway(t *testing.T) {
	config, zero := rankZero(t)
	for _, text := range []string{"not a card", `{"Protocol":-1}`, `{"Protocol":1,"Size":3,"Rank":7}`, `{"HostID":"` + strings.Repeat("x", maxCard)} {
		_, _ = io.Copy(io.Discard, knock(t, config, text))
	}
	others := make(chan error)
	for range 2 {
		go func() { others <- joinAndClose(t, config, 1) }()
	}
	if err := <-others; err == nil || !strings.Contains(err.Error(), "another rank 1") {
		t.Errorf("the second rank 1: %v", err)
	}
	if err := errors.Join(joinAndClose(t, config, 2), <-others, <-zero); err != nil {
		t.Error(err)
	}
}

func TestARankThatDiesWhileJoiningIsNamed(t *testing.T) {
	config, zero := rankZero(t)
	knock(t, config, `{"Protocol":1,"Size":3,"Rank":2,"Transport":"auto"}`).Drop()
	if lost, ok := errors.AsType[*fabric.RankError](<-zero); !ok || lost.Rank != 2 {
		t.Errorf("got %v", lost)
	}
}

// Whatever a launcher answers, joining gives a value or a short error.
func FuzzPMIReplies(f *testing.F) {
	const opening = "cmd=response_to_init rc=0\ncmd=my_kvsname kvsname=k\n"
	for _, reply := range []string{"cmd=get_result rc=0 value=6869\n", "value=6869 cmd=get_result rc=-1\n", "cmd=get_result value=686\n", ""} {
		f.Add(opening + reply)
	}
	f.Fuzz(func(t *testing.T, replies string) {
		var sent strings.Builder
		s, err := startPMI(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(replies), &sent}, seat{0, 2})
		if err == nil {
			var value string
			if value, err = s.get(0, "key"); replies == opening+"cmd=get_result rc=0 value=6869\n" && value != "hi" {
				t.Errorf("got %q, %v", value, err)
			}
		}
		if err != nil && len(err.Error()) > 600 || !strings.HasPrefix(sent.String(), "cmd=init ") {
			t.Errorf("sent %q, and got %v", sent.String(), err)
		}
	})
}
