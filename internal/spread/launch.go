package spread

import (
	"encoding/binary"
	"slices"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/region"
)

// A Launch is a kernel on spread arrays.
type Launch struct {
	Survey   region.Survey
	Arrays   []*Array
	Operands []region.Operand // of each buffer
	Results  region.Operand   // of a reduction along X; otherwise its Array is negative
	// Alone keeps the launch on rank 0.
	Alone bool
}

// precision takes in gaps that would cost more to describe than to send.
var precision = region.Precision{Gap: 64, Spans: 1 << 16}

// Launch plans a launch, or finds the plan of one like it on arrays that lay alike.
func (p *Planner) Launch(l *Launch) Command {
	const mostPlans = 256
	p.key = l.appendKey(p.key[:0])
	plan := p.plans[string(p.key)]
	if plan == nil {
		if len(p.plans) == mostPlans {
			clear(p.plans)
		}
		plan = p.planLaunch(l)
		p.plans[string(p.key)] = plan
	}
	c := Command{plan, slices.Clip(l.Arrays)}
	for buffer, b := range plan.Job.Buffers {
		if b.Array >= len(l.Arrays) {
			c.Arrays = append(c.Arrays, make([]*Array, len(plan.after)-len(c.Arrays))...)
			c.Arrays[b.Array] = p.privateOf(l.Arrays[l.Operands[buffer].Array])
		}
	}
	return c
}

func (p *Planner) privateOf(a *Array) *Array {
	if a.private == nil {
		a.private = p.NewArray(a.Size, false)
	}
	return a.private
}

// appendKey appends all that a plan depends on.
func (l *Launch) appendKey(key []byte) []byte {
	add := func(numbers ...int64) {
		for _, n := range numbers {
			key = binary.AppendVarint(key, n)
		}
	}
	flag := func(set bool) {
		if key = append(key, 0); set {
			key[len(key)-1] = 1
		}
	}
	k, n := l.Survey.Kernel, &l.Survey.Numbers
	key = append(append(key, k.ID...), 0)
	flag(l.Alone)
	add(int64(l.Results.Array), l.Results.Offset)
	for axis := range n.Size {
		add(int64(n.Origin[axis]), int64(n.Size[axis]))
	}
	for i, b := range n.Buffers {
		add(int64(l.Operands[i].Array), l.Operands[i].Offset, int64(b.Len), int64(b.Cap))
	}
	if k.Footprint != nil {
		for _, x := range k.Footprint.Exprs {
			if x.Op == footprint.Scalar {
				add(n.Scalars[x.Imm])
			}
		}
	}
	for _, a := range l.Arrays {
		add(int64(a.layout.serial))
		flag(a.Borrowed)
	}
	return key
}

// A splitter plans one launch.
type splitter struct {
	*builder
	*Launch
	split region.Plan
}

func (p *Planner) planLaunch(l *Launch) *Plan {
	s := splitter{builder: p.newBuilder(l.Arrays...), Launch: l}
	k, n := l.Survey.Kernel, &l.Survey.Numbers
	s.plan.Job = &Job{Kernel: k.ID, Origin: n.Origin, Size: n.Size}
	for i, b := range n.Buffers {
		s.plan.Job.Buffers = append(s.plan.Job.Buffers, Buffer{l.Operands[i], b.Len, b.Cap})
	}
	if l.Alone || k.OneMemory || !s.cut(len(p.weights)) {
		s.cut(1)
	}
	for slot := range l.Arrays {
		if s.split.Sharing[slot] == region.Combined {
			s.accumulate(slot)
		} else {
			s.readAndWrite(slot)
		}
	}
	s.reduce()
	for rank := range s.plan.Rows {
		s.findInterior(rank)
	}
	return s.finish().Plan
}

// cut divides the launch among the first ranks, and reports whether their parts can run apart.
func (s *splitter) cut(ranks int) bool {
	k, job, weights := s.Survey.Kernel, s.plan.Job, make([]float64, len(s.weights))
	copy(weights, s.weights[:ranks])
	if job.Grain = region.WholeGrain(k, job.Size); ranks > 1 {
		job.Grain = region.GrainFor(k, job.Size, ranks)
	}
	s.split = s.Survey.Plan(s.Operands, len(s.Arrays), s.divide(s.Survey.Whole(), weights, ranks), precision)
	for rank, part := range s.split.Parts {
		s.plan.Rows[rank].Part = part
	}
	for slot := range s.split.Sharing {
		if ranks > 1 && s.arrays[slot].Borrowed {
			s.keepAtomic(slot)
		}
		sharing := s.split.Sharing[slot]
		if sharing == region.Inseparable || sharing == region.Merged && !s.writersAgree(slot) {
			return false
		}
	}
	return true
}

// divide cuts a box among the first ranks of some weights. If no axis is long enough to give each of them a part,
// it gives a part to each run of neighbours, and divides that along another axis.
func (s *splitter) divide(box driver.Box, weights []float64, ranks int) []driver.Box {
	cut := func(weights []float64) []driver.Box {
		return region.Cut(s.Survey.Kernel, s.plan.Job.Size, box, s.plan.Job.Grain, weights)
	}
	parts, runs := cut(weights), 0
	for _, part := range parts {
		runs += int(min(part.Items(), 1))
	}
	if runs == ranks || runs < 2 {
		return parts
	}
	edge := func(run int) int { return run * ranks / runs }
	for run, part := range cut(slices.Repeat([]float64{1}, runs)) {
		from, to := edge(run), edge(run+1)
		copy(parts[from:], s.divide(part, weights[from:to], to-from))
	}
	return parts
}

// reduce says where the results of a reduction go.
func (s *splitter) reduce() {
	reduction, job := s.Survey.Kernel.Reduction, s.plan.Job
	if reduction == nil {
		return
	}
	job.Gathered = !reduction.AlongX || job.Grain.Width < job.Size[0]
	slot := s.Results.Array
	if slot < 0 {
		return
	}
	for rank, part := range s.split.Parts {
		if job.Gathered && rank > 0 || part.Items() == 0 {
			continue
		} else if job.Gathered {
			part = s.Survey.Whole()
		}
		var rows region.Set
		for z, size := part.Min[2], int64(reduction.ResultSize); z < part.Max[2]; z++ {
			first := int64(z*job.Size[1] + part.Min[1])
			rows = rows.Append(region.Span{Start: first * size, End: (first + int64(part.Size(1))) * size}.Shift(s.Results.Offset))
		}
		s.own(rank, Piece{slot, rows})
		s.tables[slot].Wrote(rows, rank)
		if s.arrays[slot].Borrowed && rank > 0 {
			s.move(after, 0, Move{From: rank, Piece: Piece{slot, rows}, Into: slot})
		}
	}
}

// findInterior looks for a large part of a rank's items that touches nothing it receives.
func (s *splitter) findInterior(rank int) {
	row := &s.plan.Rows[rank]
	if row.Part.Items() == 0 {
		return
	}
	row.Edges = []driver.Box{row.Part}
	if len(row.Before) == 0 || len(row.Watches) > 0 {
		return
	}
	incoming := make([]region.Set, len(s.Arrays))
	for _, m := range row.Before[len(row.Before)-1] {
		if m.To == rank {
			incoming[m.Into] = incoming[m.Into].Union(m.Set)
		}
	}
	waits := func(box driver.Box) bool {
		for slot, use := range s.Survey.Uses(s.Operands, len(s.Arrays), box, precision) {
			if use.Touched().Meets(incoming[slot]) {
				return true
			}
		}
		return false
	}
	row.Interior, row.Edges = region.Interior(s.Survey.Kernel, s.plan.Job.Size, row.Part, s.plan.Job.Grain, waits)
}
