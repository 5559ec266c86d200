package boot

import (
	"errors"
	"os"
)

// unmanaged is the part of a launcher that cannot be spoken to.
type unmanaged struct{}

func (unmanaged) met()      {}
func (unmanaged) finalize() {}
func (unmanaged) abort(int) {}

// byAddress serves jobs that are given their address and secret.
type byAddress struct {
	given seat
	unmanaged
}

func (l *byAddress) prepare(m *meeting) error {
	i := invitation{getenv("VOLLEY_SECRET"), getenv("VOLLEY_ADDRESS")}
	switch {
	case i.secret == "":
		return errors.New("VOLLEY_ADDRESS is set, but not VOLLEY_SECRET")
	case l.given.size == 0:
		return errors.New("VOLLEY_ADDRESS is set, but not VOLLEY_RANK and VOLLEY_SIZE")
	case m.usesMPI():
		return errors.New("VOLLEY_TRANSPORT asks for MPI, which needs its own launcher and no VOLLEY_ADDRESS")
	}
	m.seat, m.find = l.given, func() (invitation, error) { return i, nil }
	return os.Unsetenv("VOLLEY_SECRET") // the program's children have no use for it
}
