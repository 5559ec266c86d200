package pgas

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/internal/combine"
	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/flat"
	"github.com/volley-hpc/volley/internal/schedule"
)

// A call is one collective call, with its element type erased.
type call struct {
	key
	dst, src []byte
	refusal  error            // what is wrong with the arguments
	witness  any              // a nil pointer to an element, whose type is quicker to test than the label's
	user     combine.Combiner // for userOp
	shown    *label           // for a table that is part of another function: the label of that

	counts, incoming, targets []int // as in a schedule.Call
}

// A key is all that a plan depends on, except uneven blocks.
type key struct {
	label
	inPlace bool
}

// passFor makes the call's messages carry another label.
func (c *call) passFor(l label) { c.shown = &l }

// refuse notes the first thing that is wrong with the arguments.
func (c *call) refuse(err error) {
	if c.refusal == nil {
		c.refusal = err
	}
}

func (c *call) setOp(op Op) {
	if op.valid() {
		c.op = op
	} else {
		c.refuse(fmt.Errorf("%v is not an operation", op))
	}
}

// needLen refuses the call unless a slice has the wanted length.
func (c *call) needLen(slice string, got, blocks, count int) {
	if high, want := bits.Mul(uint(blocks), uint(count)); high != 0 || uint(got) != want {
		c.refuseLen(slice, got, blocks, count)
	}
}

func (c *call) refuseLen(slice string, got, blocks, count int) {
	if blocks == 1 {
		c.refuse(fmt.Errorf("%s has %d elements, not %d", slice, got, count))
	} else {
		c.refuse(fmt.Errorf("%s has %d elements, not %d for each of %d ranks", slice, got, count, blocks))
	}
}

func bytesOf[T any](s []T) []byte {
	first := unsafe.SliceData(s)
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), len(s)*int(unsafe.Sizeof(*first)))
}

// A plan is this rank's part of a call, ready to run.
type plan struct {
	key       key
	signature *fabric.Signature // without a number; apart, since the history outlives the plan
	program   program
	crossing  *crossing  // in place of the program, for a broadcast between sites
	flat      *flat.Plan // in place of the program, for a call on the commons
	combiner  combine.Combiner

	steps          []burstStep // the program, if it runs as bursts
	witness        any         // as in a call
	dstLen, srcLen int         // in elements
}

// plans is a team's cache.
type plans struct {
	latest [permuteName + 1]*plan // of each function
	all    map[key]*plan
	weight int
}

// planFor returns the call's plan, or what is wrong with its arguments.
func (t *Team) planFor(c *call) (*plan, error) {
	if c.refusal != nil {
		return nil, c.refusal
	}
	if c.counts != nil {
		return t.newPlan(c)
	}
	latest := &t.plans.latest[c.name]
	if *latest != nil && (*latest).key == c.key {
		return *latest, nil
	}
	p := t.plans.all[c.key]
	if p == nil {
		var err error
		if p, err = t.newPlan(c); err != nil {
			return nil, err
		}
		t.plans.keep(p)
	}
	*latest = p
	return p, nil
}

// keep caches a plan. A full cache starts afresh.
func (ps *plans) keep(p *plan) {
	const capacity, overhead = 1 << 16, 4 // in steps, of about 100 bytes
	if ps.weight > capacity || ps.all == nil {
		ps.all, ps.weight = map[key]*plan{}, 0
	}
	ps.all[p.key] = p
	ps.weight += len(p.program.steps) + 2*len(p.steps) + overhead
}

func (t *Team) newPlan(c *call) (*plan, error) {
	request := schedule.Call{
		Op: schedule.Op(c.name), Count: c.count, Root: c.root, InPlace: c.inPlace, Ordered: c.user != nil,
		Counts: c.counts, Incoming: c.incoming, Targets: slices.Clone(c.targets),
	}
	p := &plan{key: c.key, signature: new(c.signature()), witness: c.witness}
	if err := t.checkRank("root", c.root); err != nil {
		return nil, err
	}
	if c.name == permuteName {
		if err := t.checkPermutation(c.targets); err != nil {
			return nil, err
		}
	}
	if c.elem != nil {
		e := elementOf(c.elem)
		if request.Unit = e.size; e.problem != nil {
			return nil, e.problem
		}
		if c.op.valid() {
			if p.combiner = ops[c.op].combiner(e.scalar); p.combiner == nil {
				return nil, fmt.Errorf("%v does not apply to elements of type %v", c.op, c.elem)
			}
		}
	}
	if t.sites != nil {
		t.planAcross(p, request)
	} else {
		t.planWithin(p, c, request)
	}
	return p, nil
}

// planWithin fills in the plan of a call on a team that is in one site.
func (t *Team) planWithin(p *plan, c *call, request schedule.Call) {
	if t.flat != nil {
		p.flat = t.flat.Plan(request, p.combiner)
	}
	if p.flat != nil {
		p.program.unit = max(request.Unit, 1)
	} else {
		p.program = t.compile(t.planner.Row(request, t.rank), request.Unit)
		if c.user == nil && c.counts == nil && (request.Unit > 0 || c.elem == nil) {
			p.steps = t.planBursts(p)
		}
	}
	if p.dstLen, p.srcLen = len(c.dst)/p.program.unit, len(c.src)/p.program.unit; c.inPlace {
		p.srcLen = p.dstLen
	}
}

// do makes a collective call, after those that were started in the background.
func (t *Team) do(ctx context.Context, c *call) error {
	if earlier := t.lastStarted.Load(); earlier != nil {
		t.await(ctx, earlier)
	}
	return t.perform(ctx, c)
}

// await waits for a collective in the background. If ctx ends first, it breaks the team, and so ends that collective.
func (t *Team) await(ctx context.Context, r *Request) {
	select {
	case <-r.done:
	case <-ctx.Done():
		t.ep.Revoke(t.id, ctx.Err())
		<-r.done
	}
}

func (t *Team) perform(ctx context.Context, c *call) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed.Load() {
		return closedTeam(c.shownLabel().name)
	}
	p, err := t.planFor(c)
	if err != nil {
		return t.decline(c, err)
	}
	if (p.steps != nil || p.flat != nil) && c.shown == nil && !overlap(c.dst, c.src) {
		reserve(&t.executor.scratch, p.program.scratch)
		t.lastBurst[c.name].Store(p)
		return t.burst(ctx, p, first(c.dst), first(c.src))
	}
	signature := p.signature
	if c.shown != nil {
		signature = new(c.shown.signature())
	}
	mine := t.history.record(signature)
	if err := ctx.Err(); err != nil {
		return t.fail(mine, err)
	}
	combiner := p.combiner
	if c.user != nil {
		combiner = c.user
	}
	switch {
	case p.crossing != nil:
		err = t.broadcastAcross(ctx, p.crossing, mine, c.dst)
	case p.flat != nil:
		err = t.executeFlat(ctx, p, mine, c.dst, c.src)
	default:
		err = t.execute(ctx, &p.program, mine, c.dst, c.src, combiner)
	}
	if err != nil {
		return t.fail(mine, err)
	}
	return nil
}

func closedTeam(n name) error { return fmt.Errorf("pgas: %v: the team is %w", n, ErrClosed) }

func (c *call) shownLabel() label {
	if c.shown != nil {
		return *c.shown
	}
	return c.label
}

// decline counts a call with wrong arguments, and takes no part in it. If all ranks do so, the team goes on. Otherwise it is a mismatch.
func (t *Team) decline(c *call, reason error) error {
	l := c.shownLabel()
	l.refused = true
	t.history.record(new(l.signature()))
	return fmt.Errorf("pgas: %v: %w", l.name, reason)
}
