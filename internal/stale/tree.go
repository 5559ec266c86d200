package stale

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Tree is the source on disk. It reads each file and folder once, however many
// kernels ask, and so does not see later edits. It is safe for concurrent use.
type Tree struct {
	built   time.Time // newer files are not read
	files   memo[string, *sourceFile]
	folders memo[scope, *folder]
}

// NewTree returns a tree that reads source of any age.
func NewTree() *Tree { return &Tree{built: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)} }

// Declared returns the [Scan] of a file. The caller must not change it.
func (t *Tree) Declared(path string) ([]Found, error) {
	f := t.file(path)
	return f.declared, f.err
}

type sourceFile struct {
	exists, newer bool
	err           error
	text          []byte
	declared      []Found
	byName        map[string]Declaration // the first of each
}

func (t *Tree) file(path string) *sourceFile {
	return t.files.get(path, func() *sourceFile {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return &sourceFile{err: err}
		}
		if info.ModTime().After(t.built) {
			return &sourceFile{newer: true}
		}
		text, err := os.ReadFile(path)
		f := &sourceFile{exists: err == nil, err: err, text: text, declared: Scan(text), byName: map[string]Declaration{}}
		for _, found := range slices.Backward(f.declared) {
			f.byName[found.Name] = found.Declaration
		}
		return f
	})
}

// lookup reports whether the file declares d's name, and whether with the same text.
func (f *sourceFile) lookup(d Declaration) (found, same bool) {
	other, found := f.byName[d.Name]
	return found, found && other.Length == d.Length && other.Hash == d.Hash
}

// A scope is the package in a folder, with or without its tests.
type scope struct {
	dir   string
	tests bool
}

// A folder has the files of a scope, less Volley's output.
type folder struct {
	files              []*sourceFile
	complete           bool // there are files, and all were read
	meanings, mentions func() totals
}

func (t *Tree) folder(s scope) *folder {
	return t.folders.get(s, func() *folder {
		var files []*sourceFile
		entries, _ := os.ReadDir(s.dir) // an unreadable folder is missing source
		for _, entry := range entries {
			if name := entry.Name(); isSource(name) && (s.tests || !isTest(name)) && !strings.HasPrefix(name, "volley_gen") {
				files = append(files, t.file(filepath.Join(s.dir, name)))
			}
		}
		return &folder{
			files:    files,
			complete: len(files) > 0 && !slices.ContainsFunc(files, func(f *sourceFile) bool { return !f.exists }),
			meanings: sync.OnceValue(func() totals { return meaningsIn(files) }),
			mentions: sync.OnceValue(func() totals { return mentionsIn(files) }),
		}
	})
}

func isSource(name string) bool {
	return strings.HasSuffix(name, ".go") && name[0] != '_' && name[0] != '.'
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// A memo makes the value for each key once, and those for different keys in parallel.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, create func() V) V {
	value, _ := m.values.LoadOrStore(key, sync.OnceValue(create))
	return value.(func() V)()
}
