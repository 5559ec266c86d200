package worker

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// A worker sends its partial totals on when it holds this much.
const (
	maxGroups     = 1 << 16
	maxGroupBytes = 16 << 20
)

// A combiner merges two totals, and may reuse the first.
type combiner func(a, b reflect.Value) (reflect.Value, error)

// A reduction merges totals of one Go type, for each key.
type reduction struct {
	job        *job
	total      reflect.Type
	combiner   func(context.Context, *wire.Conn) combiner
	keys       []row.Field
	keySection int
	encode     row.Encoder // of a partial total, as the one field of a row
	decode     row.Decoder
}

// reduce makes the job a reduction, whose results are its keys and then these members of a total.
func (j *job) reduce(total reflect.Type, members []row.Member, fanIn int, combiner func(context.Context, *wire.Conn) combiner) error {
	r := &reduction{job: j, total: total, combiner: combiner}
	j.reduction, j.plan.FanIn = r, fanIn
	if list, given := j.options.setting("group_by"); given {
		if err := r.groupBy(list); err != nil {
			return fmt.Errorf("the option group_by: %w", err)
		}
	}
	if err := j.addResults(members); err != nil {
		return err
	}
	t, err := row.TypeOf(total)
	if err == nil {
		r.encode = row.NewEncoder(total, t)
		r.decode, err = row.Schema{CaseSensitive: true}.Decoder(total, t)
	}
	return err
}

func (r *reduction) groupBy(list string) error {
	j := r.job
	names, err := splitNames(list)
	if err != nil {
		return err
	}
	var columns []int
	for _, name := range names {
		column, err := j.input.Find(name)
		if err != nil {
			return err
		}
		// Keys are compared by their bytes.
		switch f := j.input.Fields[column]; {
		case f.Collated():
			return fmt.Errorf("column %s has a collation; group by collate(%s, 'UTF8_BINARY') or lower(%s)", f.Name, f.Name, f.Name)
		case f.Type.Kind == row.Other || f.Type.Kind >= row.Array:
			return fmt.Errorf("column %s is %s; a key is a number, a bool, a time, a string or a binary", f.Name, f.Type)
		default:
			columns, r.keys, j.results = append(columns, column), append(r.keys, f), append(j.results, result{field: f})
		}
	}
	j.plan.Keyed, r.keySection = true, j.feedSection(columns...)
	return nil
}

// key returns a row's key, with one form for each float that SQL takes to be equal.
func (r *reduction) key(sections [][]byte) []byte {
	if r.keys == nil {
		return nil
	}
	key, order := sections[r.keySection], binary.NativeEndian
	values := row.Of(key, len(r.keys))
	for i, f := range r.keys {
		switch slot := values.Slot(i, 8); f.Type.Kind {
		case row.Float:
			order.PutUint32(slot, math.Float32bits(float32(normal(float64(math.Float32frombits(order.Uint32(slot)))))))
		case row.Double:
			order.PutUint64(slot, math.Float64bits(normal(math.Float64frombits(order.Uint64(slot)))))
		}
	}
	return key
}

func normal(x float64) float64 {
	const javaNaN = 0x7ff8 << 48
	switch {
	case math.IsNaN(x):
		return math.Float64frombits(javaNaN)
	case x == 0:
		return 0
	}
	return x
}

// A tree combines totals in pairs, in the order given, so that rounding errors grow
// slowly. Level i holds 2^i of them, or nothing.
type tree []reflect.Value

func (t *tree) add(total reflect.Value, combine combiner) (err error) {
	for level, earlier := range *t {
		if !earlier.IsValid() {
			(*t)[level] = total
			return nil
		}
		(*t)[level] = reflect.Value{}
		if total, err = combine(earlier, total); err != nil {
			return err
		}
	}
	*t = append(*t, total)
	return nil
}

// total is not valid if nothing was added.
func (t tree) total(combine combiner) (total reflect.Value, err error) {
	for _, earlier := range t {
		if !total.IsValid() {
			total = earlier
		} else if earlier.IsValid() {
			if total, err = combine(earlier, total); err != nil {
				break
			}
		}
	}
	return total, err
}

// groups holds the totals of the keys that one worker has seen lately.
type groups struct {
	*reduction
	conn    *wire.Conn
	combine combiner
	numbers map[string]int
	names   []string
	trees   []tree
	held    int
	scratch row.Writer
}

func (r *reduction) newGroups(ctx context.Context, conn *wire.Conn) *groups {
	return &groups{reduction: r, conn: conn, combine: r.combiner(ctx, conn), numbers: map[string]int{}}
}

// find returns the number of a key's group. A new one is expected to hold totals of the given size.
func (g *groups) find(key []byte, totalBytes int) int {
	number, ok := g.numbers[string(key)]
	if !ok {
		number = len(g.names)
		g.names, g.trees = append(g.names, string(key)), append(g.trees, nil)
		g.numbers[g.names[number]] = number
		g.held += len(key) + totalBytes
	}
	return number
}

func (g *groups) add(number int, total reflect.Value) error {
	return g.trees[number].add(total, g.combine)
}

// trim sends the totals if there are too many to keep. Groups are then numbered afresh.
func (g *groups) trim() error {
	if len(g.names) == 1 || len(g.names) < maxGroups && g.held < maxGroupBytes {
		return nil
	}
	return g.send()
}

func (g *groups) send() error {
	for number, key := range g.names {
		total, err := g.trees[number].total(g.combine)
		if err == nil {
			err = g.sendPartial([]byte(key), total)
		}
		if err != nil {
			return err
		}
	}
	clear(g.numbers)
	clear(g.trees)
	g.names, g.trees, g.held = g.names[:0], g.trees[:0], 0
	return nil
}

func (g *groups) sendPartial(key []byte, total reflect.Value) error {
	g.scratch.Buffer = g.scratch.Buffer[:0]
	g.encode(&g.scratch, g.scratch.BeginRow(1), 0, row.Address(total))
	f := g.conn.Begin(2)
	g.conn.Writer.SetBytes(f, 0, key)
	g.conn.Writer.SetBytes(f, 1, g.scratch.Buffer)
	return g.conn.End()
}

// merge combines partial totals, in which equal keys are neighbours.
func (r *reduction) merge(ctx context.Context, conn *wire.Conn) error {
	g := r.newGroups(ctx, conn)
	var key []byte
	var totals tree
	sections := make([][]byte, 1)
	err := eachBlock(conn, func(block wire.Block, _ int64) error {
		return eachRow(block, 0, sections, func(int) error {
			partial := row.Of(sections[0], 2)
			if len(totals) > 0 && !bytes.Equal(key, partial.Bytes(0)) {
				if err := g.conclude(key, totals); err != nil {
					return err
				}
				totals = totals[:0]
			}
			key = append(key[:0], partial.Bytes(0)...)
			total := reflect.New(r.total)
			if err := r.decode(row.Of(partial.Bytes(1), 1), 0, total.UnsafePointer()); err != nil {
				return err
			}
			return totals.add(total.Elem(), g.combine)
		})
	})
	if err == nil && len(totals) == 0 && r.keys == nil && conn.Step == wire.StepFinish {
		totals = tree{reflect.Zero(r.total)}
	}
	if err != nil || len(totals) == 0 {
		return err
	}
	return g.conclude(key, totals)
}

func (g *groups) conclude(key []byte, totals tree) error {
	total, err := totals.total(g.combine)
	switch {
	case err != nil:
		return err
	case g.conn.Step == wire.StepCombine:
		return g.sendPartial(key, total)
	}
	return g.job.emit(g.conn, row.Of(key, len(g.keys)), row.Address(total))
}
