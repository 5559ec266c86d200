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
			enough = tries >= 16 || tries >= 2 && least > 4*NearTrip
		}
		if enough || least < NearTrip {
			return least, nil
		}
	}
}

// Narrow reports whether a near link is slower than WideRate. One fast transfer proves
// that it is not. Slow ones prove that it is only if empty probes between them are quick,
// since otherwise the machines may be to blame.
func (g *Gauge) Narrow() (bool, error) {
	const allowed, mostTries, witnesses = largestProbe / WideRate, 48, 10
	trip, fastest, quick := math.Inf(1), math.Inf(1), 0
	for range mostTries {
		empty, err := g.echo(0)
		if err != nil {
			return false, err
		}
		full, err := g.echo(largestProbe)
		if err != nil {
			return false, err
		}
		trip, fastest = min(trip, empty), min(fastest, full)
		if fastest < trip+allowed {
			return false, nil
		}
		if empty < min(2*trip+allowed/4, fastest/2) {
			quick++
		}
		if quick >= witnesses || quick >= witnesses/3 && fastest > 20*allowed {
			return true, nil
		}
	}
	return false, nil
}

// Rate returns the bandwidth in bytes per second, given the round trip. It doubles what is in
// flight each round trip, as TCP does, until the rate levels off. So a slow link gets few bytes.
func (g *Gauge) Rate(trip float64) (float64, error) {
	const block, mostBytes, mostIntervals = 16 << 10, 32 << 20, 8
	interval := max(2*trip, 0.025)
	window, open, answered := 4, 0, 0 // in blocks
	best, since, before := 0.0, time.Now(), 0
	for intervals := 0; intervals < mostIntervals && answered*block < mostBytes; {
		for ; open < window; open++ {
			if err := g.send(block); err != nil {
				return 0, err
			}
		}
		if err := g.await(); err != nil {
			return 0, err
		}
		open--
		answered++
		elapsed := time.Since(since).Seconds()
		rate := float64((answered-before)*block) / max(elapsed, interval)
		if float64(window*block) < 3*max(best, rate)*max(trip, 0.002) || intervals == 0 && elapsed < 3*trip {
			window++
		}
		levelled := elapsed >= interval && rate < 1.25*best
		best = max(best, rate)
		if levelled {
			break
		}
		if elapsed >= interval {
			since, before = time.Now(), answered
			intervals++
		}
	}
	for ; open > 0; open-- {
		if err := g.await(); err != nil {
			return 0, err
		}
	}
	return best, nil
}
