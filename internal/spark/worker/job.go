package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// The sizes of blocks. The default stays in the cache, and still makes little
// of the cost of a turn on the pipes.
const (
	defaultBlockRows  = 1 << 16
	defaultBlockBytes = 4 << 20
	maxBlockRows      = 1 << 24
	maxBlockBytes     = 1 << 29
)

// A job is a kernel or a function, matched to its input and options. Every worker
// of a query derives the same one.
type job struct {
	name    string
	input   row.Schema
	options options
	plan    wire.Plan
	results []result
	// rowBytes is the memory that a row of a block takes, outside its sections.
	rowBytes  int
	run       func(context.Context, *wire.Conn) error
	reduction *reduction
}

// A result is a column that the worker makes.
type result struct {
	field  row.Field
	offset uintptr     // within the Go value that it comes from
	encode row.Encoder // nil for a key
}

func newJob(asked wire.Job) (*job, error) {
	var schema row.Type
	if err := json.Unmarshal([]byte(asked.Schema), &schema); err != nil {
		return nil, fmt.Errorf("reading the input's schema: %w", err)
	}
	j := &job{input: row.Schema{Fields: schema.Fields, CaseSensitive: asked.CaseSensitive}, options: options{unused: maps.Clone(asked.Options)}}
	j.plan = wire.Plan{Order: []int{}, Feed: wire.Feed{Columns: []int{}, Offsets: []int{}, Sections: [][]int{}}}
	kernel, isKernel := j.options.take("kernel")
	function, isFunction := j.options.take("function")
	j.options.known = nil
	switch {
	case isKernel == isFunction:
		return nil, errors.New("exactly one of the options kernel and function must be given")
	case isKernel:
		j.name = kernel
		return j, j.complete("kernel", j.bindKernel)
	}
	j.name = function
	return j, j.complete("function", j.bindFunction)
}

func (j *job) complete(kind string, bind func() error) error {
	for _, step := range []func() error{bind, j.layOut, j.chooseDevice, j.options.check, j.describeResults} {
		if err := step(); err != nil {
			return fmt.Errorf("%s %s: %w", kind, j.name, err)
		}
	}
	return nil
}

// feedColumn asks for a packed column, and returns its number among those.
func (j *job) feedColumn(column int) int {
	j.plan.Feed.Columns = append(j.plan.Feed.Columns, column)
	return len(j.plan.Feed.Columns) - 1
}

// feedSection asks for some columns as an UnsafeRow, and returns its number among those.
func (j *job) feedSection(columns ...int) int {
	j.plan.Feed.Sections = append(j.plan.Feed.Sections, append([]int{}, columns...))
	return len(j.plan.Feed.Sections) - 1
}

func (j *job) layOut() error {
	const alignment = 64
	feed := &j.plan.Feed
	rows, err := j.options.count("block_rows", min(maxBlockRows, max(1, maxBlockBytes/(j.rowBytes+1))))
	if rows == 0 {
		rows = max(1, min(defaultBlockRows, defaultBlockBytes/(j.rowBytes+1)))
	}
	feed.Rows, feed.Bytes = rows, min(max(1, rows/defaultBlockRows), maxBlockBytes/defaultBlockBytes)*defaultBlockBytes
	reserve := func(width int) { feed.Start += (rows*width + alignment - 1) / alignment * alignment }
	reserve(1)
	for _, column := range feed.Columns {
		feed.Offsets = append(feed.Offsets, feed.Start)
		reserve(j.input.Fields[column].Type.Width())
	}
	return err
}

func (j *job) chooseDevice() error {
	selector, given := j.options.setting("device")
	if !given {
		return nil
	}
	j.plan.Device = selector
	if _, err := volley.Open(selector); err != nil {
		return fmt.Errorf("the option device: %w", err)
	}
	return nil
}

// addResults makes a column of each member of a Go value.
func (j *job) addResults(members []row.Member) error {
	for _, m := range members {
		t, err := row.TypeOf(m.Type)
		if err != nil {
			return fmt.Errorf("the result %s: %w", m.Name, err)
		}
		j.results = append(j.results, result{row.NewField(m.Name, t), m.Offset, row.NewEncoder(m.Type, t)})
	}
	return nil
}

// passThrough puts the results beside the input's columns. One that has the name
// of a column that was read takes its place.
func (j *job) passThrough(read []int) error {
	width := len(j.input.Fields)
	for i := range width {
		j.plan.Order = append(j.plan.Order, i)
	}
	for i, r := range j.results {
		switch same := j.input.Matches(r.field.Name); {
		case len(same) == 0:
			j.plan.Order = append(j.plan.Order, width+i)
		case slices.Contains(read, same[0]) && j.plan.Order[same[0]] < width:
			j.plan.Order[same[0]], j.results[i].field.Name = width+i, j.input.Fields[same[0]].Name
		default:
			return fmt.Errorf("it makes a column named %s, and the input already has one; drop or rename that", r.field.Name)
		}
	}
	return nil
}

// describeResults completes the plan.
func (j *job) describeResults() error {
	made := &row.Type{Kind: row.Struct}
	alone := len(j.plan.Order) == 0
	for i, r := range j.results {
		made.Fields = append(made.Fields, r.field)
		if alone {
			j.plan.Order = append(j.plan.Order, len(j.input.Fields)+i)
		}
	}
	all := row.Schema{Fields: slices.Concat(j.input.Fields, made.Fields), CaseSensitive: j.input.CaseSensitive}.Pick(j.plan.Order)
	if name, found := all.Duplicate(); found {
		return fmt.Errorf("two columns of the result would be named %s; rename one", name)
	}
	text, err := json.Marshal(made)
	j.plan.Output = string(text)
	return err
}

// emit writes a row of the wanted results, which are null if the value is nil.
func (j *job) emit(conn *wire.Conn, key row.Values, value unsafe.Pointer) error {
	f := conn.Begin(len(conn.Wanted))
	for i, wanted := range conn.Wanted {
		switch r := &j.results[wanted]; {
		case r.encode == nil:
			conn.Writer.Copy(f, i, key, wanted, r.field.Type)
		case value == nil:
			conn.Writer.SetNull(f, i)
		default:
			r.encode(&conn.Writer, f, i, unsafe.Add(value, r.offset))
		}
	}
	return conn.End()
}

// eachBlock calls visit for each block of the partition, with the number of its first row.
func eachBlock(conn *wire.Conn, visit func(block wire.Block, first int64) error) error {
	for first := int64(0); ; {
		block, err := conn.Next()
		if err != nil || block.Rows == 0 {
			return err
		}
		if err := visit(block, first); err != nil {
			return err
		}
		first += int64(block.Rows)
	}
}

// eachRow calls visit with the sections of each row of a block.
func eachRow(block wire.Block, start int, sections [][]byte, visit func(i int) error) error {
	rest := block.Data[start:]
	for i := range block.Rows {
		for s := range sections {
			sections[s], rest = wire.Cut(rest)
		}
		if err := visit(i); err != nil {
			return err
		}
	}
	return nil
}
