package devbinary

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devtest"
)

// A text is a program whose binary is its source.
type text string

func (p text) Binary() ([]byte, error) { return []byte(p), nil }

func (p text) Function(name string) (driver.Function, error) {
	if !strings.Contains(string(p), name) {
		return nil, errors.New("no such function")
	}
	return nil, nil
}

// A machine counts what its builders compile. Each builder stands for a process.
type machine struct {
	info     driver.AcceleratorInfo
	cache    string
	compiles atomic.Int32
}

func newMachine(t *testing.T) *machine {
	m := &machine{info: driver.AcceleratorInfo{API: "opencl", Selector: "opencl:0", Name: "Board", Platform: "Vendor", Version: "1", Compiler: true}, cache: t.TempDir()}
	t.Setenv("VOLLEY_CACHE", m.cache)
	t.Setenv("VOLLEY_BINARIES", "")
	return m
}

func (m *machine) builder() *Builder {
	return &Builder{
		Info: &m.info,
		Compile: func(s driver.Source) (Program, error) {
			m.compiles.Add(1)
			return text(s.Text), nil
		},
		Load: func(binary []byte) (Program, error) { return text(binary), nil },
	}
}

// want builds in a new process, and checks the program and whether it was compiled.
func (m *machine) want(t *testing.T, s driver.Source, compiles int32) {
	t.Helper()
	before := m.compiles.Load()
	program, err := m.builder().Build(s)
	if got := m.compiles.Load() - before; err != nil || got != compiles || !strings.HasPrefix(string(program.(text)), s.Text) {
		t.Errorf("got %q and error %v after %d compiles, want %q after %d", program, err, got, s.Text, compiles)
	}
}

func (m *machine) entries() []string {
	return devtest.Must(filepath.Glob(filepath.Join(m.cache, "*.program*")))
}

var saxpy = driver.Source{Name: "example.com/m.saxpy", Text: "saxpy text"}

func TestTheCacheKnowsWhatDecidesABinary(t *testing.T) {
	m, s := newMachine(t), saxpy
	for _, change := range []func(){
		func() {},
		func() { s.Text += " edited" },
		func() { s.Options = []string{"-DX"} },
		func() { m.info.Name = "Other board" },
		func() { m.info.Version = "2" },
	} {
		change()
		m.want(t, s, 1)
		m.want(t, s, 0)
	}
	s.Text = `# include "other.h"`
	m.want(t, s, 1)
	m.want(t, s, 1)
}

func TestADamagedEntryIsRebuilt(t *testing.T) {
	m := newMachine(t)
	m.want(t, saxpy, 1)
	path := m.entries()[0]
	good := devtest.Must(os.ReadFile(path))
	for _, bad := range [][]byte{nil, good[:len(good)-1], good[1:], bytes.Replace(good, []byte("saxpy text"), []byte("saxpy test"), 1), seal(label{}, []byte("other"))} {
		devtest.Check(os.WriteFile(path, bad, 0o644))
		m.want(t, saxpy, 1)
		m.want(t, saxpy, 0)
	}
}

func TestOneOfManyCompiles(t *testing.T) {
	m := newMachine(t)
	var group sync.WaitGroup
	for range 8 {
		b := m.builder()
		for range 2 {
			group.Go(func() { devtest.Must(b.Build(saxpy)) })
		}
	}
	group.Wait()
	if n := m.compiles.Load(); n != 1 || len(m.entries()) != 1 {
		t.Errorf("%d compiles left %v", n, m.entries())
	}
}

func TestWithoutACache(t *testing.T) {
	m := newMachine(t)
	for _, setting := range []string{"off", filepath.Join(os.Args[0], "below a file")} {
		t.Setenv("VOLLEY_CACHE", setting)
		m.want(t, saxpy, 1)
		m.want(t, saxpy, 1)
	}
}

func TestOnlyOldEntriesAreTrimmed(t *testing.T) {
	m := newMachine(t)
	m.want(t, saxpy, 1)
	users := filepath.Join(m.cache, "notes.txt")
	devtest.Check(os.WriteFile(users, nil, 0o644))
	for _, path := range devtest.Must(filepath.Glob(filepath.Join(m.cache, "*"))) {
		devtest.Check(os.Chtimes(path, time.Time{}, time.Now().Add(-2*lifetime)))
	}
	m.want(t, driver.Source{Text: "another"}, 1)
	if _, err := os.Stat(users); err != nil || len(m.entries()) != 1 {
		t.Errorf("the cache has %v, and the user's file: %v", m.entries(), err)
	}
}

func TestABinaryServesOneVersionOnOneDevice(t *testing.T) {
	m, dir := newMachine(t), t.TempDir()
	file := devtest.Must(WriteBinary(dir, &m.info, saxpy, []byte(saxpy.Text)))
	t.Setenv("VOLLEY_CACHE", "off")
	t.Setenv("VOLLEY_BINARIES", t.TempDir()+string(os.PathListSeparator)+dir)
	m.want(t, saxpy, 0)
	m.want(t, driver.Source{Name: "example.com/other/m.saxpy", Text: "namesake"}, 1)
	refused := func(s driver.Source, reasons ...string) {
		t.Helper()
		_, err := m.builder().Build(s)
		devtest.WantError(t, err, reasons...)
	}
	refused(driver.Source{Name: saxpy.Name, Text: "edited"}, file, "another version of example.com/m.saxpy")
	m.info.Name = "Other board"
	refused(saxpy, file, "another device: Board on Vendor, not Other board on Vendor")
	devtest.Must(WriteBinary(dir, &m.info, saxpy, []byte(saxpy.Text)))
	m.want(t, saxpy, 0)
	m.info.Name, m.info.Compiler = "Board", false
	devtest.Check(os.Truncate(file, 100))
	refused(saxpy, file, "damaged")
	refused(driver.Source{Name: "m.dot"}, "has no compiler", "m.dot", "volley build")
	t.Setenv("VOLLEY_BINARIES", filepath.Join(dir, "missing"))
	refused(saxpy, "missing")
}

func TestAVendorsBinaryProvesItsVersion(t *testing.T) {
	m, dir := newMachine(t), t.TempDir()
	t.Setenv("VOLLEY_BINARIES", dir)
	file := devtest.Must(WriteSource(dir, "opencl", saxpy))
	m.want(t, saxpy, 1)
	devtest.Check(os.Rename(file, strings.TrimSuffix(file, ".cl")+".aocx"))
	m.info.Compiler = false
	m.want(t, saxpy, 0)
	_, err := m.builder().Build(driver.Source{Name: saxpy.Name, Text: "edited"})
	devtest.WantError(t, err, ".aocx", "another version")
}

func TestEmbeddedBinaries(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		m, root := newMachine(t), t.TempDir()
		dir := filepath.Join(root, "binaries") // as go:embed keeps it
		devtest.Check(os.Mkdir(dir, 0o777))
		devtest.Must(WriteBinary(dir, &m.info, saxpy, []byte(saxpy.Text)))
		Add(os.DirFS(root))
		m.info.Compiler = false
		m.want(t, saxpy, 0)
	})
}

func FuzzEnvelope(f *testing.F) {
	f.Add(seal(label{Kernel: "k"}, []byte("binary")), uint(3))
	f.Fuzz(func(t *testing.T, data []byte, place uint) {
		if _, binary, err := unseal(data); err == nil && len(binary) == 0 {
			t.Error("an empty binary was accepted")
		}
		want := append(data, 1)
		sealed := seal(label{}, want)
		if _, got, err := unseal(sealed); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
		sealed[place%uint(len(sealed))]++
		if _, _, err := unseal(sealed); err == nil {
			t.Error("damage went unseen")
		}
	})
}
