package fabric

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/volley-hpc/volley/internal/hint"
)

const (
	// A wait polls for this long before it lets others have the CPU,
	hogTime = 20 * time.Microsecond
	// and for this long before it sleeps.
	spinTime = 400 * time.Microsecond
	// Where ranks outnumber cores, most of that time is others' turns. Sleeping and waking cost far more
	// than a turn, since they stir the runtime's own threads, so the wait goes on for some turns of its own.
	crowdedTurns, crowdedTime = 200, 50 * time.Millisecond
	// pollsPerLook is how many polls of memory are made between looks at the clock.
	pollsPerLook = 32
)

// A backoff paces a busy poll.
type backoff struct {
	polls     int
	began     time.Duration // 0 until the first look at the clock
	scheduled time.Duration // when other goroutines last had a turn
}

var epoch = time.Now().Add(-time.Second)

// pause follows a poll that found nothing. It reports whether to go on polling.
// Where the peer may be a goroutine of this process, every pause gives it a turn.
func (b *backoff) pause(e *Endpoint, goroutines bool) bool {
	if b.polls++; !e.crowded && !goroutines && b.polls%pollsPerLook != 0 {
		hint.Relax()
		return true
	}
	now := time.Since(epoch)
	if b.began == 0 {
		b.began, b.scheduled = now, now
	}
	if goroutines || now-b.scheduled > 4*hogTime {
		b.scheduled = now
		runtime.Gosched()
	}
	if e.crowded || now-b.began > hogTime {
		yieldCPU()
	}
	return now-b.began < spinTime || e.crowded && !goroutines && b.polls < crowdedTurns && now-b.began < crowdedTime
}

// A waiter is a goroutine's place to sleep.
type waiter struct {
	woken chan struct{}
	timer *time.Timer
}

func (w *waiter) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// Wait returns when all the requests are done. If one fails or the context ends, it cancels
// the rest and returns that error. Either way nothing touches their data afterwards.
func (e *Endpoint) Wait(ctx context.Context, requests ...*Request) error {
	rest, err := unsettled(requests)
	if len(rest) > 0 && err == nil {
		upsets := -1
		cause := e.drive(ctx, time.Time{}, requests, func() bool {
			// Only a failure can matter beyond the first request that is under way.
			if rest, err = unsettled(rest); upsets != e.upsets && err == nil {
				upsets, err = e.upsets, firstFailure(rest)
			}
			return len(rest) == 0 || err != nil
		})
		err = cmp.Or(err, cause)
	}
	if err != nil {
		for _, r := range requests {
			e.Cancel(r)
		}
	}
	return err
}

// unsettled drops the requests at the front that have succeeded.
func unsettled(requests []*Request) ([]*Request, error) {
	for ; len(requests) > 0 && requests[0].Done(); requests = requests[1:] {
		if err := requests[0].Err; err != nil {
			return requests, err
		}
	}
	return requests, nil
}

func firstFailure(requests []*Request) error {
	for _, r := range requests {
		if r.Done() && r.Err != nil {
			return r.Err
		}
	}
	return nil
}

// WaitAny returns the index of a request that is done (nil entries are skipped), or -1 at the
// deadline, if that is not zero. The error is the context's. It cancels nothing.
func (e *Endpoint) WaitAny(ctx context.Context, deadline time.Time, requests ...*Request) (int, error) {
	index := -1
	found := func() bool {
		index = slices.IndexFunc(requests, func(r *Request) bool { return r != nil && r.Done() })
		return index >= 0
	}
	if found() {
		return index, nil
	}
	err := e.drive(ctx, deadline, requests, found)
	return index, err
}

// drive moves all links until a condition holds, which it tests under the lock. It sleeps
// when nothing moves, and wakes when a wire stirs or one of the requests ends.
func (e *Endpoint) drive(ctx context.Context, deadline time.Time, requests []*Request, satisfied func() bool) error {
	var pace backoff
	var stall stallClock
	e.mu.Lock()
	e.pollers++
	defer e.leave() // even if a Sink panics
	for tired := false; ; {
		moved := e.poll()
		if satisfied() {
			return nil
		}
		if moved || tired || pace.polls%pollsPerLook == 0 {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !deadline.IsZero() && time.Until(deadline) <= 0 {
				return nil
			}
		}
		if tired && !moved {
			if moved = e.pollers == 1 && e.arm(); !moved && !satisfied() {
				e.sleep(ctx, deadline, requests, &stall)
				continue
			}
		}
		goroutines := e.pollers > 1 || e.inProcess
		e.mu.Unlock()
		if moved {
			pace, tired = backoff{}, false
		} else if !tired {
			tired = !pace.pause(e, goroutines)
		}
		e.mu.Lock()
	}
}

// poll gives each link that has work one turn.
func (e *Endpoint) poll() (moved bool) {
	for i := 0; i < len(e.active); {
		l := e.active[i]
		moved = l.poll(false) || moved
		if l.active = l.owes() || l.expects(); l.active {
			i++
			continue
		}
		last := len(e.active) - 1
		e.active[i], e.active = e.active[last], e.active[:last]
	}
	return moved
}

// arm asks every wire for the bell, and reports whether anything moved meanwhile. It drains
// idle links too: their peers may be unable to send on until it does.
func (e *Endpoint) arm() (moved bool) {
	e.armed = true
	for _, l := range e.links {
		if l.wire != nil && l.wire.arm(l.owes()) {
			moved = l.poll(true) || moved
			l.touch()
		}
	}
	return moved
}

func (e *Endpoint) disarm() {
	e.armed = false
	for _, l := range e.links {
		if l.wire != nil {
			l.wire.disarm()
		}
	}
}

// leave ends a drive. The last goroutine to poll sees to it that what remains will move.
func (e *Endpoint) leave() {
	defer e.mu.Unlock()
	switch e.pollers--; {
	case e.pollers > 0:
	case len(e.sleepers) > 0:
		if e.arm() {
			e.rouse()
		}
	default:
		if e.armed {
			e.disarm()
		}
		if e.indebted() {
			e.sweepSoon()
		}
	}
}

// rouse wakes one sleeper, to poll for all.
func (e *Endpoint) rouse() {
	if len(e.sleepers) > 0 {
		e.sleepers[0].wake()
	}
}

// rouseAll makes every drive test its condition.
func (e *Endpoint) rouseAll() {
	for _, w := range e.sleepers {
		w.wake()
	}
}

// sleep releases the lock until there may be something to do.
func (e *Endpoint) sleep(ctx context.Context, deadline time.Time, requests []*Request, stall *stallClock) {
	w, ok := pop(&e.waiters)
	if !ok {
		w = &waiter{make(chan struct{}, 1), time.NewTimer(time.Hour)}
	}
	enlist(requests, w)
	limit := stall.check(e, requests)
	if !deadline.IsZero() {
		limit = min(limit, time.Until(deadline))
	}
	e.sleepers = append(e.sleepers, w)
	e.pollers--
	e.mu.Unlock()

	w.timer.Reset(limit)
	select {
	case <-w.woken:
	case <-w.timer.C:
	case <-ctx.Done():
	}
	w.timer.Stop()

	e.mu.Lock()
	e.pollers++
	i := slices.Index(e.sleepers, w)
	e.sleepers = slices.Delete(e.sleepers, i, i+1)
	enlist(requests, nil)
	e.waiters = append(e.waiters, w)
	e.disarm()
}

func enlist(requests []*Request, w *waiter) {
	for _, r := range requests {
		if r != nil && r.stage != done {
			r.waiter = w
		}
	}
}

// indebted reports whether there are frames to write that belong to no request.
func (e *Endpoint) indebted() bool {
	for _, l := range e.active {
		if l.wire != nil && (len(l.replies) > 0 || l.out.open && l.out.request == nil) {
			return true
		}
	}
	return false
}

func (e *Endpoint) sweepSoon() { e.sweeper.wake() }

// sweep writes the frames that no request waits for, such as the answer to an offer when the wire was full.
func (e *Endpoint) sweep() {
	for {
		select {
		case <-e.sweeper.woken:
			_ = e.drive(e.ctx, time.Time{}, nil, func() bool { return !e.indebted() }) // the context's end is seen next
		case <-e.ctx.Done():
			return
		}
	}
}

// listenToBell wakes a sleeper each time that a wire stirs.
func (e *Endpoint) listenToBell() {
	e.bell.listen(func() {
		e.mu.Lock()
		e.rouse()
		e.mu.Unlock()
	})
}
