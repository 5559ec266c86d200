package launch

import (
	"context"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/place"
)

// Under the race detector, the go device deals items among a few goroutines so
// that neighbours never share one. The goroutines relay the items' results, in
// chunks, to an ordinary serial launch that reduces them. They run far ahead of
// it, so the channels order only items that are far apart.
const (
	relayGoroutines = 5
	relayChunk      = 1024
	relayBacklog    = 16 // chunks
)

// goroutineOf is the goroutine of an item, counted from the range's origin.
func goroutineOf(x, y, z int) int {
	return (x%relayGoroutines + 2*(y%relayGoroutines) + 3*(z%relayGoroutines)) % relayGoroutines
}

type relay struct {
	ctx     context.Context
	launch  driver.Launch
	source  source
	args    [relayGoroutines]unsafe.Pointer
	running sync.WaitGroup
}

// A chunk holds the results of a goroutine's next items, and why no more follow.
type chunk[U any] struct {
	totals []U
	err    error
}

// A relayedError is the panic with which the serial launch meets a chunk's error.
type relayedError struct{ err error }

// runInterleaved runs a launch so that the race detector sees the races between
// its items. Accumulations are not races: each goroutine makes them in its own
// copy of the buffer, and where that cannot be, one goroutine runs everything.
func (p *prepared) runInterleaved(ctx context.Context, device volley.Device, l *driver.Launch) error {
	l.Serial = true
	shared, _, copyable := cpu.SharedBuffers(nil, l, true)
	if !copyable {
		return place.RunOnHost(ctx, device, l)
	}
	relayCtx, stop := context.WithCancel(ctx)
	defer stop()
	r := &relay{ctx: relayCtx, source: p.source}
	r.launch = driver.Launch{Kernel: l.Kernel, Origin: l.Origin, Size: l.Size, Args: l.Kernel.Blocks.Clone(l.Args)}
	defer l.Kernel.Blocks.Release(r.launch.Args)
	var copies [relayGoroutines]cpu.Copies
	for i := range copies {
		r.args[i] = copies[i].Make(&r.launch, shared)
		defer copies[i].Release()
	}

	receiver := driver.Kernel{Name: p.name, Reduction: p.kernel.Reduction}
	lanes := 0
	if receiver.Reduction != nil {
		lanes = receiver.Reduction.Lanes
	}
	receiver.Entries[Go] = p.body.relayed(r).entry(p.source, lanes)
	l.Kernel = &receiver
	err := place.RunOnHost(ctx, device, l)
	stop()
	r.running.Wait()
	for i := range copies {
		copies[i].Merge()
	}
	return err
}

func (b *goBody[U]) relayed(r *relay) body {
	var channels [relayGoroutines]chan chunk[U]
	for i := range channels {
		channels[i] = make(chan chunk[U], relayBacklog)
		r.running.Go(func() { b.produce(r, i, channels[i]) })
	}
	var current [relayGoroutines]chunk[U]
	receiver, origin := *b, r.launch.Origin
	receiver.item = func(it volley.Item, _ unsafe.Pointer) U {
		i := goroutineOf(it.X-origin[0], it.Y-origin[1], it.Z-origin[2])
		c := &current[i]
		for len(c.totals) == 0 {
			if c.err != nil {
				panic(relayedError{c.err})
			}
			select {
			case *c = <-channels[i]:
			case <-r.ctx.Done():
				c.err = r.ctx.Err()
			}
		}
		total := c.totals[0]
		c.totals = c.totals[1:]
		return total
	}
	return &receiver
}

// produce runs the items of goroutine number i, in order.
func (b *goBody[U]) produce(r *relay, i int, out chan<- chunk[U]) {
	l := &r.launch
	it := volley.Over(l.Size[:]...).From(l.Origin[:]...).Item()
	var pending chunk[U]
	send := func() {
		select {
		case out <- pending:
		case <-r.ctx.Done():
		}
		pending = chunk[U]{}
	}
	defer func() {
		if value := recover(); value != nil {
			pending.err = r.source.fault(value, it)
		}
		send()
	}()
	for row := range l.Rows() {
		y, z := row%l.Size[1], row/l.Size[1]
		it.Y, it.Z = l.Origin[1]+y, l.Origin[2]+z
		for x := (i + relayGoroutines - goroutineOf(0, y, z)) % relayGoroutines; x < l.Size[0]; x += relayGoroutines {
			if r.ctx.Err() != nil {
				return
			}
			it.X = l.Origin[0] + x
			if pending.totals = append(pending.totals, b.item(it, r.args[i])); len(pending.totals) == relayChunk {
				send()
			}
		}
	}
}
