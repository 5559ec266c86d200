// Package stale tells whether source has changed since code was generated from it.
//
// The generator records a hash of each declaration that a kernel uses, and a
// launch looks for the same declarations on disk. Both go through [Scan], so
// layout, comments and line endings make no difference to either.
package stale

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// A Declaration identifies the text of one Go declaration.
type Declaration struct {
	Name   string // for messages too: "f", "T.m", "the signature of f"
	File   string // relative to the kernel's package folder, with slashes
	Length int    // of its tokens
	Hash   uint64
}

// Changed names a declaration that was edited between generating code and
// building this program. Dir is the folder of the kernel's package when the
// program was built. Source that is missing, or newer than the program, shows nothing.
func Changed(dir string, declarations []Declaration) (name string, changed bool) {
	executable, err := os.Executable()
	if err != nil || trusted.Load() {
		return "", false
	}
	return changedBefore(buildTime(executable), dir, declarations)
}

var trusted atomic.Bool

// Trust makes Changed find nothing from now on. It is for a process whose launches another has checked.
func Trust() { trusted.Store(true) }

// cacheKeyLength is the number of digits in the names of Go's build cache.
const cacheKeyLength = 64

var started = time.Now()

// buildTime returns the latest time at which an executable is known to have matched its source.
func buildTime(executable string) time.Time {
	// The go command has just compared the source with a program that it runs
	// from its cache, however long ago it linked it.
	if key, ok := strings.CutSuffix(filepath.Base(filepath.Dir(executable)), "-d"); ok && len(key) == cacheKeyLength {
		return started
	}
	info, err := os.Stat(executable)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func changedBefore(built time.Time, dir string, declarations []Declaration) (name string, changed bool) {
	if !filepath.IsAbs(dir) { // as under -trimpath
		return "", false
	}
	tree := sourceTree{built, map[string]sourceFile{}}
	for _, d := range declarations {
		if tree.changed(filepath.Join(dir, filepath.FromSlash(d.File)), d) {
			return d.Name, true
		}
	}
	return "", false
}

// A sourceTree reads each file once.
type sourceTree struct {
	built time.Time
	files map[string]sourceFile
}

type sourceFile struct {
	exists, newer bool
	text          []byte
	declared      []Found
}

func (t sourceTree) file(path string) sourceFile {
	f, ok := t.files[path]
	if ok {
		return f
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f.newer = info.ModTime().After(t.built); !f.newer {
			text, err := os.ReadFile(path)
			f.exists, f.text, f.declared = err == nil, text, Scan(text)
		}
	}
	t.files[path] = f
	return f
}

// lookup reports whether the file declares d's name, and whether with the same text.
func (f sourceFile) lookup(d Declaration) (found, same bool) {
	for _, other := range f.declared {
		if other.Name == d.Name {
			return true, other.Length == d.Length && other.Hash == d.Hash
		}
	}
	return false, false
}

func (t sourceTree) changed(path string, d Declaration) bool {
	if isSurvey(d.Name) {
		now, known := t.survey(path, Survey(d.Name))
		return known && (now.Length != d.Length || now.Hash != d.Hash)
	}
	home := t.file(path)
	if found, same := home.lookup(d); found || home.newer {
		return found && !same
	}
	// It has moved within its package, or it is gone.
	gone := home.exists
	for _, sibling := range t.folder(filepath.Dir(path), isTest(path)) {
		found, same := sibling.lookup(d)
		if found && !same {
			return true
		}
		gone = gone && !found && !sibling.newer
	}
	return gone
}

// folder returns the files of a package, less Volley's output.
func (t sourceTree) folder(dir string, tests bool) (files []sourceFile) {
	entries, _ := os.ReadDir(dir) // an unreadable folder is missing source
	for _, entry := range entries {
		if name := entry.Name(); isSource(name) && (tests || !isTest(name)) && !strings.HasPrefix(name, "volley_gen") {
			files = append(files, t.file(filepath.Join(dir, name)))
		}
	}
	return files
}

func isSource(name string) bool {
	return strings.HasSuffix(name, ".go") && name[0] != '_' && name[0] != '.'
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }
