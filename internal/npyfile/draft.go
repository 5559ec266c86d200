package npyfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Draft is a file being written, which takes the place of another once it is whole.
// Where the system allows, it has no name until then, so that even a killed process
// leaves nothing behind.
type Draft struct {
	// Name opens the draft: on this host or, if Named, wherever its folder is mounted.
	Name  string
	Named bool
	// Header is what the draft begins with. The elements follow.
	Header []byte

	file   *os.File
	target string
}

// NewDraft begins to replace or create a file. A draft that other hosts write to must be named.
func NewDraft(path string, header []byte, named bool) (*Draft, error) {
	target, old, err := resolve(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{Header: header, target: target}
	if !named {
		d.file, d.Name = createNameless(filepath.Dir(target))
	}
	if d.file == nil {
		d.Name, d.Named = d.spareName(), true
		if d.file, err = os.OpenFile(d.Name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
	}
	if old != nil {
		_ = d.file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if _, err := d.file.Write(header); err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

// resolve follows symbolic links to the file that is to be replaced, which need not exist.
func resolve(path string) (target string, old fs.FileInfo, err error) {
	const mostLinks = 40
	target = path
	for range mostLinks {
		folder, name := filepath.Split(target)
		if folder, err = filepath.EvalSymlinks(folder + "."); err != nil {
			return "", nil, fmt.Errorf("%s: %w", path, err)
		}
		if target, err = filepath.Abs(filepath.Join(folder, name)); err != nil {
			return "", nil, err
		}
		old, err = os.Lstat(target)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return target, nil, nil
		case err != nil || old.Mode().IsRegular():
			return target, old, err
		case old.Mode()&fs.ModeSymlink == 0:
			return "", nil, fmt.Errorf("%s: it is not a regular file", path)
		}
		if target, err = os.Readlink(target); err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			target = folder + string(filepath.Separator) + target
		}
	}
	return "", nil, fmt.Errorf("%s: too many symbolic links", path)
}

func (d *Draft) spareName() string {
	return filepath.Join(filepath.Dir(d.target), ".npy-"+rand.Text()+".partial")
}

// Write stores the array's bytes from an offset on.
func (d *Draft) Write(ctx context.Context, offset int64, src []byte) error {
	return WriteAt(ctx, d.file, int64(len(d.Header))+offset, src)
}

// WriteAt writes to a file in chunks, until the context ends.
func WriteAt(ctx context.Context, f *os.File, offset int64, src []byte) error {
	for piece := range slices.Chunk(src, Chunk) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := f.WriteAt(piece, offset); err != nil {
			return err
		}
		offset += int64(len(piece))
	}
	return nil
}

// Commit syncs the draft and gives it the file's name. Other writers have synced their parts.
func (d *Draft) Commit(ctx context.Context) error {
	if err := d.file.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !d.Named {
		name := d.spareName()
		if err := link(d.Name, name); err != nil {
			return err
		}
		d.Name, d.Named = name, true
	}
	if err := d.file.Close(); err != nil {
		return err
	}
	if err := os.Rename(d.Name, d.target); err != nil {
		return err
	}
	d.Named = false
	if folder, err := os.Open(filepath.Dir(d.target)); err == nil {
		_, _ = folder.Sync(), folder.Close() // not every system can sync a folder
	}
	return nil
}

// Discard removes the draft, unless it has been committed.
func (d *Draft) Discard() {
	_ = d.file.Close() // its contents no longer matter
	if d.Named {
		_ = os.Remove(d.Name) // another rank may have removed it
	}
}
