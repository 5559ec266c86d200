package boot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
)

// A Job is a rank's membership of a job.
type Job struct {
	*fabric.Endpoint
	launched bool
}

// A launcher passes an invitation from rank 0 to the others.
type launcher interface {
	// prepare fills in the meeting's seat and how it finds rank 0.
	prepare(m *meeting) error
	// met is called when the meeting is over, for better or worse.
	met()
	// finalize tells the launcher that this rank may now exit.
	finalize()
	// abort asks the launcher to end the whole job.
	abort(status int)
}

// A process has one launcher, and joins its job once.
var (
	joined  atomic.Bool
	current atomic.Pointer[launcher] // until it has been told of the end
)

// Join joins the job that this process was launched in, or makes one of a single rank.
// It binds the process to its share of the host.
func Join(ctx context.Context) (*Job, error) {
	s, err := readSettings()
	if err != nil {
		return nil, err
	}
	l, err := detect(s)
	if err != nil {
		return nil, err
	}
	m := &meeting{settings: s, seat: seat{0, 1}}
	if l == nil {
		job, _, err := m.hold(ctx)
		return job, err
	}
	if joined.Swap(true) {
		return nil, errors.New("this process has joined its job already")
	}
	ctx, stop := watchLocalLauncher(ctx)
	defer stop()
	if err := prepare(ctx, l, m); err != nil {
		return nil, err
	}
	if m.size > 1 {
		trustSiblings()
	}
	defer l.met()
	defer m.closeListener()
	job, share, err := m.hold(ctx)
	if err != nil {
		return nil, err
	}
	job.launched = true
	job.settle(share)
	return job, nil
}

// prepare puts a deadline on the launcher, whose calls hang if a rank has exited without making its own.
func prepare(ctx context.Context, l launcher, m *meeting) error {
	prepared := make(chan error, 1)
	go func() { prepared <- l.prepare(m) }()
	select {
	case err := <-prepared:
		current.Store(&l)
		return cmp.Or(err, m.checkSeat())
	case <-time.After(m.timeout):
		return fmt.Errorf("not all ranks have reported to the launcher within VOLLEY_TIMEOUT (%v)", m.timeout)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// detect returns nil for a process that is alone. A process that is one of several is never taken for that.
func detect(s settings) (launcher, error) {
	given, err := seatFromEnvironment()
	switch {
	case err != nil:
		return nil, err
	case getenv("VOLLEY_ADDRESS") != "":
		return &byAddress{given: given}, nil
	case getenv("VOLLEY_SIZE") != "" && given.size > 1:
		return nil, errors.New("VOLLEY_SIZE is set, but not VOLLEY_ADDRESS")
	case getenv("VOLLEY_SIZE") != "":
		return nil, nil
	case s.usesMPI() && given.size > 1:
		return &byMPI{given: given}, nil
	case getenv("PMI_FD") != "" && getenv("OMPI_COMM_WORLD_SIZE") == "":
		return &byStore{open: openPMI}, nil
	case getenv("PMIX_NAMESPACE") != "":
		return detectPMIx(given)
	case given.size > 1 && getenv("SLURM_STEP_ID") != "" && getenv("SLURM_STEP_NUM_TASKS") == fmt.Sprint(given.size) && getenv("PMI_RANK") == "":
		return slurmFile(given), nil
	case given.size > 1 || getenv("PMI_PORT") != "" || getenv("PALS_RANKID") != "" || getenv("ALPS_APP_PE") != "":
		return nil, errors.New("this process is one of a launcher's tasks, but the launcher offers neither PMI_FD nor PMIx; " +
			"set VOLLEY_ADDRESS, VOLLEY_SECRET, VOLLEY_RANK and VOLLEY_SIZE")
	}
	return nil, nil
}

// Close is that of the endpoint. Unless a rank was lost, the launcher is then told that all is well.
func (j *Job) Close(judge func([]fabric.Message) error) error {
	err := j.Endpoint.Close(judge)
	if _, lost := errors.AsType[*fabric.RankError](err); j.launched && !lost {
		if l := current.Swap(nil); l != nil {
			(*l).finalize()
		}
	}
	return err
}

// reportTime lets the other ranks print their errors before the launcher kills them.
const reportTime = 300 * time.Millisecond

// Exit ends the process, and has the launcher end any rank that cannot end itself.
func Exit(status int) {
	if l := current.Swap(nil); l != nil {
		time.AfterFunc(reportTime+time.Second, func() { os.Exit(status) })
		(*l).abort(status)
	}
	os.Exit(status)
}
