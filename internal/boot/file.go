package boot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// byFile serves launchers that give only a rank and a size. Rank 0 leaves the
// invitation in a folder that all can see, until they have met.
type byFile struct {
	given     seat
	name      string
	oneHost   bool
	published string
	unmanaged
}

func newByFile(given seat, job string, oneHost bool) *byFile {
	return &byFile{given: given, name: fmt.Sprintf(".volley-job-%.12x", sha256.Sum256(fmt.Append(nil, os.Getuid(), " ", job))), oneHost: oneHost}
}

func slurmFile(given seat) *byFile {
	job := fmt.Sprintln(getenv("SLURM_CLUSTER_NAME"), getenv("SLURM_JOB_ID"), getenv("SLURM_STEP_ID"), getenv("SLURM_RESTART_COUNT"))
	return newByFile(given, job, getenv("SLURM_STEP_NUM_NODES") == "1")
}

func (l *byFile) folder() (string, error) {
	if dir := getenv("VOLLEY_JOIN_DIR"); dir != "" {
		return dir, nil
	}
	if l.oneHost {
		return os.TempDir(), nil
	}
	return os.UserHomeDir()
}

func (l *byFile) prepare(m *meeting) error {
	if m.seat = l.given; m.size == 1 {
		return nil
	}
	dir, err := l.folder()
	path := filepath.Join(dir, l.name)
	m.find = func() (invitation, error) { return readInvitationFile(path) }
	if err == nil && m.rank == 0 {
		err = l.publish(m, path)
	}
	if err != nil {
		return fmt.Errorf("the ranks need a folder that they share, which VOLLEY_JOIN_DIR may name: %w", err)
	}
	return nil
}

func (l *byFile) publish(m *meeting, path string) error {
	i, listener, err := invite(l.oneHost, m.interfaces)
	if err != nil {
		return err
	}
	m.listener = listener
	draft, err := os.CreateTemp(filepath.Dir(path), l.name+"-*") // for its owner alone
	if err != nil {
		return err
	}
	_, err = draft.WriteString(i.encode())
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	l.published = path
	return nil
}

func (l *byFile) met() {
	if l.published != "" {
		_ = os.Remove(l.published) // if it stays, it is still private
	}
}

// readInvitationFile trusts only a file that nobody else could have written or read.
func readInvitationFile(path string) (invitation, error) {
	f, err := openPrivate(path)
	if errors.Is(err, fs.ErrNotExist) {
		// Listing the folder makes NFS forget that the file was missing.
		if dir, err := os.Open(filepath.Dir(path)); err == nil {
			_, _ = dir.Readdirnames(1)
			_ = dir.Close()
		}
		return invitation{}, fmt.Errorf("%w in %s; VOLLEY_JOIN_DIR can name a folder that all ranks share", errNotYet, filepath.Dir(path))
	}
	if err != nil {
		return invitation{}, err
	}
	text, err := io.ReadAll(io.LimitReader(f, maxInvitation))
	if err = errors.Join(err, f.Close()); err != nil {
		return invitation{}, err
	}
	return decodeInvitation(string(text))
}
