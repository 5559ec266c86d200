package devbinary

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/volley-hpc/volley/driver"
)

const (
	// patience is how long a process waits for another's build of the same text.
	patience = time.Minute
	// lifetime is how long an unused entry stays.
	lifetime = 30 * 24 * time.Hour
	day      = 24 * time.Hour
)

// cached compiles the source unless the cache has it. A cache that cannot be read,
// locked or written costs only time.
func (b *Builder) cached(source driver.Source) (Program, error) {
	dir := cacheDirectory()
	if dir == "" || !b.Info.Compiler {
		return b.compile(source)
	}
	want := label{Version: Version(source), Device: model(b.Info), Driver: b.Info.Version}
	path := filepath.Join(dir, digest(want.Version, want.Device, want.Driver, b.Compiler)+".program")
	if program := b.lookUp(path, want); program != nil {
		return program, nil
	}
	defer lockEntry(path)()
	if program := b.lookUp(path, want); program != nil {
		return program, nil
	}
	program, err := b.compile(source)
	if err != nil {
		return nil, err
	}
	if binary, err := program.Binary(); err == nil && replace(path, seal(want, binary)) == nil {
		trim(dir)
	}
	return program, nil
}

func (b *Builder) lookUp(path string, want label) Program {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	got, binary, err := unseal(data)
	if err != nil || got != want {
		return nil
	}
	program, err := b.Load(binary)
	if err != nil {
		return nil
	}
	if age(path) > day {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
	return program
}

// lockEntry lets one of many ranks compile for all. Entries are whole without it, so the
// lock's file can be removed, although two processes may then both compile.
func lockEntry(path string) (unlock func()) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(path + ".lock")
	_, _ = lock.TryLockContext(ctx, 10*time.Millisecond)
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
}

// cacheDirectory returns "" if there is to be no cache.
func cacheDirectory() string {
	dir := os.Getenv("VOLLEY_CACHE")
	switch dir {
	case "off":
		return ""
	case "":
		parent, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(parent, "volley", "programs")
	}
	if os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return dir
}

// cacheFile matches the names that the cache writes, for it may share its directory.
var cacheFile = regexp.MustCompile(`^([0-9a-f]{32}\.program(\.lock)?|\.partial-\d+)$`)

// trim removes old entries, at most once a day.
func trim(dir string) {
	stamp := filepath.Join(dir, ".volley-trimmed")
	if age(stamp) < day || replace(stamp, nil) != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); cacheFile.MatchString(entry.Name()) && age(path) > lifetime {
			_ = os.Remove(path)
		}
	}
}

// age is the time since a file changed. A missing file is very old.
func age(path string) time.Duration {
	info, err := os.Stat(path)
	if err != nil {
		return time.Since(time.Time{})
	}
	return time.Since(info.ModTime())
}
