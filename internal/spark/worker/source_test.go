package worker_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
	_ "github.com/volley-hpc/volley/internal/spark/testjobs"
	"github.com/volley-hpc/volley/internal/spark/wire"
	"github.com/volley-hpc/volley/internal/spark/worker"
)

// A source stands in for the Java one, so that these tests need no JVM.
type source struct {
	*testing.T
	job     wire.Job
	version string
	input   *row.Type
	plan    wire.Plan
	output  row.Type
}

func (s *source) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// newSource takes options as "name=value name=value".
func newSource[In any](t *testing.T, options string) *source {
	s := &source{T: t, job: wire.Job{Options: map[string]string{}}, version: wire.Version}
	for option := range strings.FieldsSeq(options) {
		name, value, _ := strings.Cut(option, "=")
		s.job.Options[name] = value
	}
	var err error
	s.input, err = row.TypeOf(reflect.TypeFor[In]())
	s.must(err)
	schema, err := json.Marshal(s.input)
	s.must(err)
	s.job.Schema = string(schema)
	return s
}

func (s *source) makePlan() error {
	text, err := s.step(wire.Request{Step: wire.StepPlan}, wire.Feed{}, nil, slices.Values([][]byte{}), nil)
	if err == nil {
		s.must(json.Unmarshal([]byte(text), &s.plan))
		s.must(json.Unmarshal([]byte(s.plan.Output), &s.output))
	}
	return err
}

func (s *source) region() (*wire.Region, string) {
	if runtime.GOOS == "windows" {
		s.Skip("workers do not run on Windows")
	}
	file, err := os.CreateTemp(s.TempDir(), "")
	s.must(err)
	region := wire.NewRegion(file)
	s.Cleanup(func() { s.must(region.Close()) })
	return region, file.Name()
}

// step runs one worker, and returns its last words.
func (s *source) step(request wire.Request, feed wire.Feed, fields []row.Field, rows iter.Seq[[]byte], got func([]byte)) (string, error) {
	var input, output *wire.Region
	request.Job = s.job
	input, request.Input = s.region()
	output, request.Output = s.region()
	for i := range s.output.Fields {
		request.Wanted = append(request.Wanted, i)
	}
	fromSource, to, err := os.Pipe()
	s.must(err)
	from, toSource, err := os.Pipe()
	s.must(err)
	served := make(chan error)
	go func() { served <- worker.Serve(s.Context(), wire.NewConn(fromSource, toSource), s.version) }()
	defer func() { s.must(errors.Join(to.Close(), <-served, from.Close(), fromSource.Close(), toSource.Close())) }()

	text, err := json.Marshal(request)
	s.must(errors.Join(err, wire.Message{Text: string(text)}.Write(to)))
	next, stop := iter.Pull(rows)
	defer stop()
	for {
		m, err := wire.Read(from)
		switch s.must(err); m.Kind {
		case 'N':
			s.must(s.fill(input, feed, fields, next).Write(to))
		case 'S':
			s.must(wire.Message{}.Write(to))
		case 'R':
			rest, err := output.Bytes(m.Size)
			s.must(err)
			for range m.Rows {
				var one []byte
				one, rest = wire.Cut(rest)
				got(bytes.Clone(one))
			}
		case 'F':
			return "", errors.New(m.Text)
		default:
			return m.Text, nil
		}
	}
}

func (s *source) fill(input *wire.Region, feed wire.Feed, fields []row.Field, next func() ([]byte, bool)) (block wire.Message) {
	packed, err := input.Bytes(feed.Start)
	s.must(err)
	var w row.Writer
	for ; block.Rows < feed.Rows && len(w.Buffer) < feed.Bytes; block.Rows++ {
		data, ok := next()
		if !ok {
			break
		}
		v := row.Of(data, len(fields))
		for i, column := range feed.Columns {
			width := fields[column].Type.Width()
			if copy(packed[feed.Offsets[i]+block.Rows*width:], v.Slot(column, width)); v.IsNull(column) {
				packed[block.Rows] = 1
			}
		}
		for _, section := range feed.Sections {
			start := len(w.Buffer)
			w.Buffer = append(w.Buffer, make([]byte, wire.SizeBytes)...)
			f := w.BeginRow(len(section))
			for i, column := range section {
				w.Copy(f, i, v, column, fields[column].Type)
			}
			binary.NativeEndian.PutUint32(w.Buffer[start:], uint32(len(w.Buffer)-start-wire.SizeBytes))
		}
	}
	block.Size = feed.Start + len(w.Buffer)
	all, err := input.Bytes(block.Size)
	s.must(err)
	copy(all[feed.Start:], w.Buffer)
	return block
}

func encoded[T any](t *row.Type, values iter.Seq[T]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		encode := row.NewEncoder(reflect.TypeFor[T](), t)
		var w row.Writer
		for value := range values {
			w.Buffer = w.Buffer[:0]
			encode(&w, w.BeginRow(1), 0, unsafe.Pointer(&value))
			if !yield(row.Of(w.Buffer, 1).Bytes(0)) {
				return
			}
		}
	}
}

// run returns the rows that workers make, without the columns that pass through.
func run[Out, In any](t *testing.T, options string, partitions ...[]In) ([]Out, error) {
	s := newSource[In](t, options)
	if err := s.makePlan(); err != nil {
		return nil, err
	}
	var rows [][]byte
	collect := func(data []byte) { rows = append(rows, data) }
	for i, partition := range partitions {
		request := wire.Request{Step: wire.StepRun, Partition: i}
		if _, err := s.step(request, s.plan.Feed, s.input.Fields, encoded(s.input, slices.Values(partition)), collect); err != nil {
			return nil, err
		}
	}
	binaries := slices.Repeat([]row.Field{{Type: &row.Type{Kind: row.Binary}}}, 2)
	for _, step := range []string{wire.StepCombine, wire.StepFinish}[:min(s.plan.FanIn, 2)] {
		slices.SortStableFunc(rows, func(a, b []byte) int { return bytes.Compare(row.Of(a, 2).Bytes(0), row.Of(b, 2).Bytes(0)) })
		partials := slices.Values(rows)
		rows = nil
		feed := wire.Feed{Rows: 1000, Bytes: 1 << 20, Sections: [][]int{{0, 1}}}
		if _, err := s.step(wire.Request{Step: step}, feed, binaries, partials, collect); err != nil {
			return nil, err
		}
	}
	binding, err := row.Schema{Fields: s.output.Fields}.Bind(reflect.TypeFor[Out]())
	s.must(err)
	results := make([]Out, len(rows))
	for i, data := range rows {
		s.must(binding.Decode(data, unsafe.Pointer(&results[i])))
	}
	return results, nil
}

func expect[Out, In any](t *testing.T, options string, want []Out, partitions ...[]In) {
	t.Helper()
	if got, err := run[Out](t, options, partitions...); err != nil || len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, %v; want %v", options, got[:min(len(got), 20)], err, want[:min(len(want), 20)])
	}
}

func refuse[In any](t *testing.T, options, want string, rows ...In) {
	t.Helper()
	if _, err := run[struct{}](t, options, rows); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got the error %v, want one with %q", options, err, want)
	}
}
