// Package devlock keeps the processes of one host from fighting over accelerators. They
// spread over equal devices, and take turns on an exclusive one.
//
// Both rest on file locks, which the system releases when their holder dies. The files are
// empty, and lie in VOLLEY_LOCK_DIR or else in /tmp/volley-locks, where all users meet.
package devlock

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	retryDelay = 5 * time.Millisecond
	maxSeats   = 4096 // processes on one device
)

// seats holds this process's locks, by device. They last until it exits.
var seats = struct {
	sync.Mutex
	held map[string]*flock.Flock
}{held: map[string]*flock.Flock{}}

// Choose returns the index of the device that the fewest processes have chosen, and counts
// this process as one of them until it exits. It prefers a device that it chose before.
// A device is named by a string that is the same in every process.
//
// A device has numbered seats, and a process takes the lowest that is free on any device.
// So processes that start together need no other agreement.
func Choose(devices ...string) int {
	seats.Lock()
	defer seats.Unlock()
	for i, device := range devices {
		if seats.held[device] != nil {
			return i
		}
	}
	for n := range maxSeats * len(devices) {
		i := n % len(devices)
		lock, err := newLock(devices[i], "seat"+strconv.Itoa(n/len(devices)))
		if err != nil {
			break
		}
		taken, err := lock.TryLock()
		if err != nil {
			break
		}
		if taken {
			seats.held[devices[i]] = lock
			return i
		}
	}
	return os.Getpid() % len(devices) // without locks, chance still spreads the load
}

// A Turn is the sole use of a device.
type Turn struct{ lock *flock.Flock }

// Wait returns when no other turn on the device lasts, in any process, or when ctx ends.
func Wait(ctx context.Context, device string) (*Turn, error) {
	// Whoever is next holds the door, so the one who leaves cannot come straight back in.
	door, err := acquire(ctx, device, "door")
	if err != nil {
		return nil, err
	}
	defer release(door)
	lock, err := acquire(ctx, device, "turn")
	if err != nil {
		return nil, err
	}
	return &Turn{lock}, nil
}

// End lets the next process in. It does nothing to a nil turn.
func (t *Turn) End() {
	if t != nil {
		release(t.lock)
	}
}

func acquire(ctx context.Context, device, role string) (*flock.Flock, error) {
	lock, err := newLock(device, role)
	if err == nil {
		_, err = lock.TryLockContext(ctx, retryDelay)
	}
	switch {
	case err == nil:
		return lock, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("waiting for another process to leave the device: %w", ctx.Err())
	}
	return nil, fmt.Errorf("cannot take turns on the device (set VOLLEY_LOCK_DIR to a directory that its users can write): %w", err)
}

// release cannot fail on a descriptor that is open.
func release(lock *flock.Flock) { _ = lock.Unlock() }

// newLock makes the lock's file if it is missing, such that every user can lock it.
func newLock(device, role string) (*flock.Flock, error) {
	dir, err := directory()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(device))
	path := filepath.Join(dir, fmt.Sprintf("%x.%s", sum[:8], role))
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		err = errors.Join(os.Chmod(path, 0o644), file.Close()) // whatever the umask
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// Linux may refuse O_CREATE for another user's file in a shared directory.
	return flock.New(path, flock.SetFlag(os.O_RDONLY)), nil
}

func directory() (string, error) {
	if dir := os.Getenv("VOLLEY_LOCK_DIR"); dir != "" {
		return dir, os.MkdirAll(dir, 0o777)
	}
	parent := "/tmp" // batch systems give each job its own TMPDIR
	if runtime.GOOS == "windows" {
		parent = os.TempDir()
	}
	dir := filepath.Join(parent, "volley-locks")
	err := os.Mkdir(dir, 0o777)
	switch {
	case err == nil:
		return dir, os.Chmod(dir, 0o777|os.ModeSticky)
	case errors.Is(err, fs.ErrExist):
		return dir, nil
	}
	return "", err
}
