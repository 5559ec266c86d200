package trace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	head = `{"displayTimeUnit":"ns","traceEvents":[`
	tail = "\n]}\n"
)

// A file writes each event over its old tail, and then the tail again.
type file struct {
	path   string
	out    *os.File
	end    int64 // where the tail starts
	broken bool
	text   []byte
	ranks  map[int]bool
	tracks []track
}

// A track is a row of the display. A lane has as many as it needs for its events not to overlap.
type track struct {
	rank int
	lane string
	free time.Time
}

// A record is an event as the format has it. Times are in microseconds.
type record[A Args | label] struct {
	Name     string  `json:"name"`
	Category string  `json:"cat,omitempty"`
	Phase    string  `json:"ph"`
	Time     float64 `json:"ts"`
	Duration float64 `json:"dur,omitempty"`
	Process  int     `json:"pid"`
	Thread   int     `json:"tid"`
	Args     A       `json:"args"`
}

type label struct {
	Name string `json:"name"`
}

var epoch = time.Now()

func (f *file) add(e Event) {
	if f.broken {
		return
	}
	if err := f.write(e); err != nil {
		f.broken = true
		fmt.Fprintf(os.Stderr, "volley: VOLLEY_TRACE: %v (nothing more is recorded)\n", err)
	}
}

func (f *file) write(e Event) (err error) {
	if f.text = f.text[:0]; f.out == nil {
		if f.out, err = create(f.path); err != nil {
			return err
		}
		f.text, f.ranks = append(f.text, head...), map[int]bool{}
	}
	if !f.ranks[e.Rank] {
		appendRecord(f, record[label]{Name: "process_name", Phase: "M", Process: e.Rank, Args: label{fmt.Sprint("rank ", e.Rank)}})
		f.ranks[e.Rank] = true
	}
	i := slices.IndexFunc(f.tracks, func(t track) bool { return t.rank == e.Rank && t.lane == e.Lane && !t.free.After(e.Start) })
	if i < 0 {
		i, f.tracks = len(f.tracks), append(f.tracks, track{rank: e.Rank, lane: e.Lane})
		appendRecord(f, record[label]{Name: "thread_name", Phase: "M", Process: e.Rank, Thread: i + 1, Args: label{e.Lane}})
	}
	f.tracks[i].free = e.Start.Add(e.Duration)
	appendRecord(f, record[Args]{
		Name: e.Name, Category: e.Category, Phase: "X", Process: e.Rank, Thread: i + 1, Args: e.Args,
		Time: float64(e.Start.Sub(epoch)) / 1e3, Duration: float64(max(e.Duration, 1)) / 1e3,
	})
	f.text = append(f.text, tail...)
	_, err = f.out.WriteAt(f.text, f.end)
	f.end += int64(len(f.text) - len(tail))
	return err
}

func appendRecord[A Args | label](f *file, r record[A]) {
	if len(f.ranks) > 0 {
		f.text = append(f.text, ',')
	}
	text, _ := json.Marshal(r) // it holds only strings and finite numbers
	f.text = append(append(f.text, '\n'), text...)
}

// create empties a file and keeps it locked. If another process is tracing to it,
// this one's number goes into the name.
func create(path string) (*os.File, error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if taken(out) {
		_ = out.Close() // nothing was written
		extension := filepath.Ext(path)
		return os.Create(fmt.Sprint(strings.TrimSuffix(path, extension), ".", os.Getpid(), extension))
	}
	return out, out.Truncate(0)
}
