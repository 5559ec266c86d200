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
	mark   Mark
	header []byte
	file   *os.File
	target string
}

// A Mark lets another process write parts of a draft.
type Mark struct {
	// Name opens the draft: on this host or, if Named, wherever its folder is mounted.
	Name  string
	Named bool
	// Token stands in the header's place until the draft is committed.
	Token string
	Data  int64 // where the elements start
}

// NewDraft begins to replace or create a file. A draft that other hosts write to must be named.
func NewDraft(path string, header []byte, named bool) (*Draft, error) {
	target, old, err := resolve(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{mark: Mark{Token: rand.Text(), Data: int64(len(header))}, header: header, target: target}
	if !named {
		d.file, d.mark.Name = createNameless(filepath.Dir(target))
	}
	if d.file == nil {
		d.mark.Name, d.mark.Named = d.spareName(), true
		if d.file, err = os.OpenFile(d.mark.Name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
	}
	if old != nil {
		_ = d.file.Chmod(old.Mode().Perm()) // some file systems have no permissions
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

// Mark makes the draft hold so many bytes of elements, all zeros, and lets others open it.
func (d *Draft) Mark(size int64) (Mark, error) {
	if _, err := d.file.WriteAt([]byte(d.mark.Token), 0); err != nil {
		return Mark{}, err
	}
	return d.mark, errors.Join(d.file.Truncate(d.mark.Data+size), d.file.Sync())
}

// Open returns the draft, for Write and Close. It fails if the name is not the draft's here.
func (m Mark) Open() (*Draft, error) {
	f, err := os.OpenFile(m.Name, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	token := make([]byte, len(m.Token))
	if _, err := f.ReadAt(token, 0); err != nil || string(token) != m.Token {
		return nil, errors.Join(fmt.Errorf("%s is another file", m.Name), f.Close())
	}
	return &Draft{mark: m, file: f}, nil
}

// Close syncs what another process has written.
func (d *Draft) Close() error { return errors.Join(d.file.Sync(), d.file.Close()) }

// Write stores the array's bytes from an offset on.
func (d *Draft) Write(ctx context.Context, offset int64, src []byte) error {
	for piece := range slices.Chunk(src, chunk) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := d.file.WriteAt(piece, d.mark.Data+offset); err != nil {
			return err
		}
		offset += int64(len(piece))
	}
	return nil
}

// Commit syncs the draft and gives it the file's name. Other writers have closed it.
func (d *Draft) Commit(ctx context.Context) error {
	if _, err := d.file.WriteAt(d.header, 0); err != nil {
		return err
	}
	if err := d.file.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !d.mark.Named {
		name := d.spareName()
		if err := link(d.mark.Name, name); err != nil {
			return err
		}
		d.mark.Name, d.mark.Named = name, true
	}
	if err := d.file.Close(); err != nil {
		return err
	}
	if err := os.Rename(d.mark.Name, d.target); err != nil {
		return err
	}
	d.mark.Named = false
	if folder, err := os.Open(filepath.Dir(d.target)); err == nil {
		_, _ = folder.Sync(), folder.Close() // not every system can sync a folder
	}
	return nil
}

// Discard removes the draft, unless it has been committed.
func (d *Draft) Discard() {
	_ = d.file.Close() // its contents no longer matter
	if d.mark.Named {
		_ = os.Remove(d.mark.Name) // another rank may have removed it
	}
}
