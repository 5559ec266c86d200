package sites

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"time"

	"github.com/volley-hpc/volley/internal/socket"
)

// A probe is a length and that many bytes, which the far end answers with one byte.
// The length handOver ends the probing, and leaves the connection to another protocol.
const (
	lengthSize   = 4
	largestProbe = 64 << 10
	handOver     = math.MaxUint32
)

// Answer serves the probes on a connection. It returns nil if the far end calls HandOver.
func Answer(conn net.Conn) error {
	buffer := make([]byte, largestProbe)
	for {
		if _, err := io.ReadFull(conn, buffer[:lengthSize]); err != nil {
			return err
		}
		n := binary.LittleEndian.Uint32(buffer)
		if n == handOver {
			return nil
		}
		if n > largestProbe {
			return errors.New("an oversized probe")
		}
		if _, err := io.ReadFull(conn, buffer[:n]); err != nil {
			return err
		}
		if _, err := conn.Write(buffer[:1]); err != nil {
			return err
		}
	}
}

// HandOver ends the far end's Answer.
func HandOver(conn net.Conn) error {
	_, err := conn.Write(binary.LittleEndian.AppendUint32(nil, handOver))
	return err
}

// A Gauge measures a connection whose far end runs Answer. Load on either machine can
// only add to a timing, so every verdict rests on the best of several.
type Gauge struct {
	conn   net.Conn
	buffer []byte
}

// NewGauge returns the gauge of a connection, which remains the caller's to close.
func NewGauge(conn net.Conn) *Gauge { return &Gauge{conn, make([]byte, lengthSize+largestProbe)} }

func (g *Gauge) send(bytes int) error {
	binary.LittleEndian.PutUint32(g.buffer, uint32(bytes))
	_, err := g.conn.Write(g.buffer[:lengthSize+bytes])
	return err
}

func (g *Gauge) await() error {
	_, err := io.ReadFull(g.conn, g.buffer[:1])
	return err
}

// echo returns the seconds from sending some bytes to their answer.
func (g *Gauge) echo(bytes int) (float64, error) {
	start := time.Now()
	err := g.send(bytes)
	if err == nil {
		err = g.await()
	}
	return time.Since(start).Seconds(), err
}

// Trip returns the least round trip, in seconds. It stops as soon as that is near.
// Where it can, it takes the kernel's timing, which does not include the wait for a CPU.
func (g *Gauge) Trip() (float64, error) {
	least, start := math.Inf(1), time.Now()
	for tries := 1; ; tries++ {
		trip, err := g.echo(0)
		if err != nil {
			return 0, err
		}
		least = min(least, trip)
		enough := tries >= 8 && time.Since(start) > 250*time.Millisecond
		if kernel := socket.LeastTrip(g.conn).Seconds(); kernel > 0 {
			least = min(least, kernel)
			enough = tries >= 16 || tries >= 2 && least > 3*NearTrip
		}
		if enough || least < NearTrip {
			return least, nil
		}
	}
}

// Width compares a near link with WideRate, given its round trip. One fast transfer proves
// it wide. Slow ones prove it narrow only if enough of the empty probes between them are
// quick, since otherwise the machines may be to blame.
func (g *Gauge) Width(trip float64, aim Aim) (Width, error) {
	const allowed, witnesses, mostTime = largestProbe / WideRate, 10, time.Second
	mostTries := [...]int{Glance: witnesses / 2, Verdict: 10 * witnesses}[aim]
	fastest, quick, start := math.Inf(1), 0, time.Now()
	for tries := 0; tries < mostTries && (tries < witnesses || time.Since(start) < mostTime); tries++ {
		_, err := g.echo(0) // may be paced behind the last full one
		empty := 0.0
		if err == nil {
			empty, err = g.echo(0)
		}
		if err != nil {
			return Unsure, err
		}
		full, err := g.echo(largestProbe)
		if fastest = min(fastest, full); err != nil || fastest < trip+allowed {
			return Wide, err
		}
		if empty < trip+allowed/2 {
			quick++
		}
		if quick >= witnesses || quick >= witnesses/2 && fastest > 30*allowed {
			return Narrow, nil
		}
	}
	return Unsure, nil
}

// Rate returns the bandwidth in bytes per second, given the round trip. It doubles what is in
// flight each round trip, as TCP does, until the rate levels off. So a slow link gets few bytes.
func (g *Gauge) Rate(trip float64) (float64, error) {
	const mostBytes, mostIntervals = 32 << 20, 10
	f := flight{gauge: g, trip: max(trip, 0.002), window: 4}
	for i, last := 0, 0.0; i < mostIntervals && f.answered < mostBytes; i++ {
		// The window widens even behind a queue, which may be another site's, in the way of the answers.
		least := f.window * 3 / 2
		rate, err := f.run(max(2*trip, 0.025, min(f.latest, 0.1)), mostBytes)
		f.window = max(f.window, least)
		if err != nil {
			return 0, err
		}
		// Answers come in bunches. The kernel's figure is steadier, but may be that of a short burst.
		if kernel := socket.DeliveryRate(g.conn); kernel > 0 && kernel < 3*max(rate, last) {
			rate = kernel
		}
		levelled := (i >= 3 || i >= 1 && f.latest > 0.2+2*trip) && rate < 1.15*last && f.queued()
		if f.best, last = max(f.best, (rate+last)/2), rate; levelled {
			break
		}
		if f.answered >= mostBytes {
			f.best = max(f.best, rate)
		}
	}
	for range f.sent {
		if err := g.await(); err != nil {
			return 0, err
		}
	}
	return f.best, nil
}

// A flight is a stream of probes, of which a window may be unanswered.
type flight struct {
	gauge    *Gauge
	trip     float64
	window   int
	sent     []time.Time // of those unanswered
	answered int         // bytes
	best     float64     // the highest rate so far
	latest   float64     // the last round trip
}

func (f *flight) queued() bool { return f.latest > 1.5*f.trip }

// run keeps the window full for some seconds or up to a total, and returns the rate meanwhile.
func (f *flight) run(seconds float64, mostBytes int) (float64, error) {
	const block = 16 << 10
	for start, before := time.Now(), f.answered; ; {
		for len(f.sent) < f.window {
			if err := f.gauge.send(block); err != nil {
				return 0, err
			}
			f.sent = append(f.sent, time.Now())
		}
		if err := f.gauge.await(); err != nil {
			return 0, err
		}
		// A queue may be only TCP's slow start, so the window also keeps ahead of the rate.
		f.latest = time.Since(f.sent[0]).Seconds()
		if !f.queued() || float64(f.window*block) < 2*f.best*f.trip {
			f.window++
		}
		f.sent, f.answered = f.sent[1:], f.answered+block
		if elapsed := time.Since(start).Seconds(); elapsed >= seconds || f.answered >= mostBytes {
			return float64(f.answered-before) / max(elapsed, seconds/2), nil
		}
	}
}
