package boot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/volley-hpc/volley/internal/fabric/mpi"
)

// byMPI serves a job whose data go through the MPI library, which then does the talking to the launcher.
type byMPI struct {
	given seat
	world *mpi.World
}

func (l *byMPI) prepare(m *meeting) error {
	world, err := mpi.Open(mpiLibraries()...)
	if err != nil {
		return err
	}
	// A library that does not understand the launcher makes each process a world of its own.
	if (seat{world.Rank, world.Size}) != l.given {
		return fmt.Errorf("%s makes this rank %d of %d, but the launcher rank %d of %d; set VOLLEY_MPI_LIBRARY to the launcher's own library",
			world.Library, world.Rank, world.Size, l.given.rank, l.given.size)
	}
	l.world, m.seat, m.carrier = world, l.given, world
	return m.passInvitation(l)
}

// mpiLibraries lists those that suit the launcher, starting with any that is installed beside it.
func mpiLibraries() []string {
	if name := getenv("VOLLEY_MPI_LIBRARY"); name != "" {
		return []string{name}
	}
	openMPI, mpich := []string{"libmpi.so.40"}, []string{"libmpich.so.12", "libmpi.so.12", "libmpi_abi.so.1"}
	names := slices.Concat(mpich, openMPI)
	if getenv("PMIX_NAMESPACE") != "" {
		names = slices.Concat(openMPI, mpich)
	}
	for _, dir := range ancestors() {
		program, _ := os.Readlink(dir + "/exe")
		if !slices.Contains([]string{"hydra_pmi_proxy", "orted", "orterun", "prte", "prted", "prterun"}, filepath.Base(program)) {
			continue
		}
		for _, name := range names {
			if beside := filepath.Join(program, "../../lib", name); isFile(beside) {
				return []string{beside}
			}
		}
		break
	}
	return names
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (l *byMPI) gather(mine string) ([]string, error) {
	all, err := l.world.AllGather([]byte(mine))
	var texts []string
	for text := range slices.Chunk(all, len(mine)) {
		texts = append(texts, string(text))
	}
	return texts, err
}

func (l *byMPI) broadcast(text string) (string, error) {
	padded := make([]byte, maxInvitation)
	copy(padded, text)
	err := l.world.Broadcast(padded)
	return strings.TrimRight(string(padded), "\x00"), err
}

func (l *byMPI) met() {}

// finalize also says goodbye to Hydra, if the library has left that to C's atexit, as MPICH 5
// does. Go never runs those handlers, and Hydra would kill the ranks that have yet to exit.
// That goodbye is enough for a library that may hang: every message has arrived by now.
func (l *byMPI) finalize() {
	link := "/proc/self/fd/" + getenv("PMI_FD")
	before, _ := os.Readlink(link)
	l.world.CloseStreams()
	if getenv("PMI_FD") == "" || !l.world.FinalizeMayHang() {
		l.world.Finalize()
	}
	if after, err := os.Readlink(link); err == nil && after == before {
		if conn, err := inherit("PMI_FD", fs.ModeSocket); err == nil {
			newPMI(conn, l.given).finalize()
		}
	}
}

func (l *byMPI) abort(status int) {
	if l.world != nil {
		time.Sleep(reportTime)
		l.world.Abort(status)
	}
}
