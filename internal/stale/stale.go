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
	"sync"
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
	if trusted.Load() {
		return "", false
	}
	return programSource().firstChanged(dir, declarations)
}

// programSource is shared by all kernels. Without a time for the program, all source is newer.
var programSource = sync.OnceValue(func() *Tree {
	executable, err := os.Executable()
	if err != nil {
		return new(Tree)
	}
	return &Tree{built: buildTime(executable)}
})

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

func (t *Tree) firstChanged(dir string, declarations []Declaration) (name string, changed bool) {
	if !filepath.IsAbs(dir) { // as under -trimpath
		return "", false
	}
	for _, d := range declarations {
		if t.changed(filepath.Join(dir, filepath.FromSlash(d.File)), d) {
			return d.Name, true
		}
	}
	return "", false
}

func (t *Tree) changed(path string, d Declaration) bool {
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
	for _, sibling := range t.folder(scope{filepath.Dir(path), isTest(path)}).files {
		found, same := sibling.lookup(d)
		if found && !same {
			return true
		}
		gone = gone && !found && !sibling.newer
	}
	return gone
}
