package worker

import (
	"context"
	"reflect"
	"slices"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// runReduction launches the kernel once for each key of each block.
func (k *kernelJob) runReduction(ctx context.Context, conn *wire.Conn) error {
	g, totalBytes := k.reduction.newGroups(ctx, conn), int(k.handle.Result.Size())
	var s sorter
	var note func(int, [][]byte)
	if g.keys != nil {
		note = func(i int, sections [][]byte) { s.note(i, g.find(g.key(sections), totalBytes)) }
	}
	err := eachBlock(conn, func(block wire.Block, first int64) error {
		if err := k.load(conn, block, first, note); err != nil {
			return err
		}
		defer clear(k.nulls)
		if g.keys != nil {
			return k.reduceByKey(ctx, g, &s)
		}
		k.skipNulls(&s.sorted)
		if items := k.gatherItems(); items > 0 {
			return k.reduceRun(ctx, g, run{g.find(nil, totalBytes), 0, items})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return g.send()
}

func (k *kernelJob) reduceByKey(ctx context.Context, g *groups, s *sorter) error {
	runs := s.sort()
	k.selected = s.sorted
	k.gatherItems()
	for _, r := range runs {
		if err := k.reduceRun(ctx, g, r); err != nil {
			return err
		}
	}
	return g.trim()
}

func (k *kernelJob) reduceRun(ctx context.Context, g *groups, r run) error {
	total, err := k.launch(ctx, g.conn, r.first, r.count)
	if err != nil {
		return err
	}
	if k.ranked {
		const rowBits = 33 // as in Spark's monotonically_increasing_id
		total = row.At(total.Type(), row.Address(total))
		at, _ := reflect.TypeAssert[*volley.Index](total.FieldByName("At").Addr())
		at.X = int(int64(g.conn.Partition)<<rowBits + k.rowOf(r.first+at.X))
	}
	return g.add(r.group, total)
}

// A run is the items of one group.
type run struct{ group, first, count int }

// A sorter brings the rows of each group together, in their order, in time that
// depends only on the size of the block.
type sorter struct {
	rows, runOf, sorted []int32
	runs                []run
	places              []int32 // for each group, 1 + its place in runs, or 0
}

func (s *sorter) note(i, group int) {
	for group >= len(s.places) {
		s.places = append(s.places, 0)
	}
	if s.places[group] == 0 {
		s.runs = append(s.runs, run{group: group})
		s.places[group] = int32(len(s.runs))
	}
	place := s.places[group] - 1
	s.runs[place].count++
	s.rows, s.runOf = append(s.rows, int32(i)), append(s.runOf, place)
}

// sort fills sorted, which is never nil, and starts afresh. The runs are valid until the next note.
func (s *sorter) sort() []run {
	runs, end := s.runs, 0
	for i := range runs {
		end += runs[i].count
		runs[i].first, s.places[runs[i].group] = end, 0
	}
	s.sorted = slices.Grow(s.sorted[:0], end+1)[:end]
	for i, r := range slices.Backward(s.rows) {
		run := &runs[s.runOf[i]]
		run.first--
		s.sorted[run.first] = r
	}
	s.rows, s.runOf, s.runs = s.rows[:0], s.runOf[:0], runs[:0]
	return runs
}
