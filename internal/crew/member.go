package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/internal/spread"
)

// A member carries out one rank's part of each command, on one goroutine.
type member struct {
	ctx context.Context // ends with the job
	// link and relay are nil outside a job.
	link  *link
	relay *relay

	host        cpu.Device
	accelerated *place.Device // nil if only the host computes
	crowding    float64       // threads for each core of the host
	memories    map[int64]*memory
	staging     []byte // for packed messages
	cache       int64  // its bytes of the last level, or 0 unless it computes on one thread
	rotation    rotation
	boxes       []driver.Box // of one call of compute
	nudger      nudger
	draft       string // a file that must not outlive a failed job

	brake brake
}

// A command is what a member is given.
type command struct {
	header
	*task
	kernel   *driver.Kernel
	memories []*memory         // by slot; those that are lent are set from the start
	blank    *memory           // for buffers that have no slot
	forwards []*fabric.Request // that take it to the rank's children
	args     unsafe.Pointer    // the block that the rank's items run with
	survey   *region.Survey    // of a launch that may be in a chain
	chain    []*command        // that it leads, itself first
	ran      driver.Box        // the items that have run ahead, in a chain
	report   report
	err      error // of the rank's own part

	*order // only on rank 0
}

func newMember(device driver.Device) (*member, error) {
	m := &member{ctx: context.Background(), memories: map[int64]*memory{}, brake: newBrake()}
	if unusable, ok := device.(*driver.Unusable); ok {
		return nil, unusable.Reason
	}
	host, ok := place.Host(device).(cpu.Device)
	if !ok {
		return nil, fmt.Errorf("device %s cannot serve a rank of a cluster", device.Name())
	}
	if m.host = host; place.Of(device).HasEngines() {
		m.accelerated = place.Of(device)
	}
	return m, nil
}

// execute follows the rank's row. What goes wrong with its work is left in the command;
// an error here means that the rank cannot go on.
func (m *member) execute(c *command) error {
	if len(c.forwards) > 0 {
		if err := m.wait(c.forwards...); err != nil {
			return err
		}
	}
	m.free(c.freed)
	m.draft = ""
	ctx, end := m.brake.begin(m.ctx, c.serial)
	defer end()
	if c.kind == trim {
		m.trim(c)
		return nil
	}
	if err := m.prepare(c); err != nil {
		return err
	}
	if c.kind == launch {
		if err := m.mapBlank(c); err != nil {
			return err
		}
	}
	if chain := c.chain; chain != nil {
		c.chain = nil
		if err := m.runAhead(ctx, chain); err != nil {
			return err
		}
	}
	row := &c.Row
	for i, round := range row.Before {
		x, err := m.startRound(c, round)
		if err == nil && i == len(row.Before)-1 && row.Interior.Items() > 0 {
			m.compute(ctx, c, x.requests, row.Interior)
		}
		if err = errors.Join(err, x.finish()); err != nil {
			return err
		}
	}
	watched, err := m.watch(c)
	if err != nil {
		return err
	}
	m.work(ctx, c)
	for _, round := range row.After {
		x, err := m.startRound(c, round)
		if err = errors.Join(err, x.patch(round, watched), x.finish()); err != nil {
			return err
		}
	}
	return nil
}

// work does what lies between the moves before and after.
func (m *member) work(ctx context.Context, c *command) {
	switch c.kind {
	case launch:
		m.compute(ctx, c, nil, c.Row.Edges...)
		if !c.Job.Gathered {
			m.storeRows(c)
		}
	case fill:
		c.err = m.overwrite(c, func(_ int64, bytes []byte) error {
			for done := copy(bytes, c.Pattern); done < len(bytes); {
				done += copy(bytes[done:], bytes[:done])
			}
			return nil
		})
	case load:
		c.err = m.load(ctx, c)
	case save:
		c.err = m.save(ctx, c)
	}
}

// overwrite has the rank's own piece written, span by span.
func (m *member) overwrite(c *command, write func(offset int64, bytes []byte) error) error {
	own := c.Row.Own
	if len(own.Set) == 0 {
		return nil
	}
	if own.Set.Size() > m.rotation.cache {
		m.rotation.ended = 0
	}
	memory := c.memories[own.Slot]
	err := m.use(memory, nil, own.Set)
	for i := 0; i < len(own.Set) && err == nil; i++ {
		err = write(own.Set[i].Start, own.Set[i].Of(memory.bytes))
	}
	return err
}

// prepare finds the command's memories, and makes in them what no rank has to send.
func (m *member) prepare(c *command) error {
	if c.memories == nil {
		c.memories = make([]*memory, len(c.arrays))
	}
	for slot, id := range c.arrays {
		claims := c.Row.Claim(slot)
		if c.memories[slot] != nil || len(claims) == 0 && c.Row.Part.Items() == 0 {
			continue
		}
		var err error
		if c.memories[slot] = m.memories[id]; c.memories[slot] == nil {
			c.memories[slot], err = newMemory(m.ctx, c.Sizes[slot])
			m.memories[id] = c.memories[slot]
		}
		if err = cmp.Or(err, c.memories[slot].claim(m.ctx, claims)); err != nil {
			return err
		}
	}
	set := func(p spread.Piece, to func([]byte)) error {
		err := m.use(c.memories[p.Slot], nil, p.Set)
		for _, span := range p.Set {
			to(span.Of(c.memories[p.Slot].bytes))
		}
		return err
	}
	var err error
	for _, p := range c.Row.Zeros {
		if memory := c.memories[p.Slot]; memory.store != nil {
			p.Set = p.Set.Intersect(memory.dirty)
		}
		err = errors.Join(err, set(p, func(bytes []byte) { clear(bytes) }))
	}
	for _, p := range c.Row.Clears {
		err = errors.Join(err, set(p.Piece, c.kernel.Buffers[p.Buffer].Merger.Clear))
	}
	return err
}

func (m *member) free(ids []int64) {
	for _, id := range ids {
		if memory := m.memories[id]; memory != nil {
			memory.store.Close()
			delete(m.memories, id)
		}
	}
}

func (m *member) trim(c *command) {
	for slot, id := range c.arrays {
		if memory, kept := m.memories[id], c.Row.Claim(slot); len(kept) == 0 {
			m.free([]int64{id})
		} else if memory != nil {
			memory.keep(kept)
		}
	}
}
