package trace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func load(t *testing.T, path string) (spans []record[Args]) {
	t.Helper()
	var whole struct{ TraceEvents []record[Args] }
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &whole)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	for _, r := range whole.TraceEvents {
		if r.Phase == "X" {
			spans = append(spans, r)
		}
	}
	return spans
}

func open(t *testing.T, path string) *file {
	f := &file{path: path}
	t.Cleanup(func() { _ = f.out.Close() })
	return f
}

func TestTheFileIsCompleteAfterEveryEvent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	if err := os.WriteFile(path, make([]byte, 10_000), 0o666); err != nil {
		t.Fatal(err)
	}
	f, start := open(t, path), time.Now()
	const name = `"]}, \ <κ>`
	for i, test := range []struct {
		rank  int
		start time.Duration
		track int
	}{{0, 0, 1}, {0, time.Second / 2, 2}, {3, 0, 3}, {0, time.Second, 1}} {
		f.add(Event{Rank: test.rank, Lane: "cpu", Name: name, Start: start.Add(test.start), Duration: time.Second, Args: Args{Items: 7}})
		spans := load(t, path)
		if got := spans[len(spans)-1]; len(spans) != i+1 || got.Name != name || got.Process != test.rank || got.Thread != test.track ||
			got.Duration != 1e6 || got.Args.Items != 7 {
			t.Errorf("event %d of %d is %+v", i, len(spans), got)
		}
	}
}

func TestASecondWriterGetsAFileOfItsOwn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not locked here")
	}
	dir := t.TempDir()
	for _, name := range []string{"first", "second"} {
		open(t, filepath.Join(dir, "trace.json")).add(Event{Name: name})
	}
	if load(t, filepath.Join(dir, "trace.json"))[0].Name != "first" || load(t, filepath.Join(dir, fmt.Sprintf("trace.%d.json", os.Getpid())))[0].Name != "second" {
		t.Error("the traces are mixed up")
	}
}
