package boot

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The values of VOLLEY_TRANSPORT.
const (
	transportAuto    = "auto"     // shared memory on a host, TCP between hosts
	transportTCP     = "tcp"      // TCP everywhere
	transportMPI     = "mpi"      // shared memory on a host, MPI between hosts
	transportMPIOnly = "mpi-only" // MPI everywhere
)

const (
	defaultTimeout = 30 * time.Second
	minTimeout     = 100 * time.Millisecond
	maxTimeout     = 1000 * time.Hour
)

// settings are the user's choices, from the environment.
type settings struct {
	timeout    time.Duration
	transport  string
	encrypt    bool
	bind       bool
	interfaces string
}

func (s settings) usesMPI() bool {
	return s.transport == transportMPI || s.transport == transportMPIOnly
}

func sharesMemory(transport string) bool {
	return transport == transportAuto || transport == transportMPI
}

// getenv ignores the spaces and line ends that a value picks up from a file.
func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func readSettings() (s settings, err error) {
	s.interfaces = getenv("VOLLEY_INTERFACE")
	if s.timeout, err = readTimeout(); err != nil {
		return s, err
	}
	if s.transport, err = choice("VOLLEY_TRANSPORT", transportAuto, transportTCP, transportMPI, transportMPIOnly); err != nil {
		return s, err
	}
	encrypt, err := choice("VOLLEY_ENCRYPT", "on", "off")
	if err != nil {
		return s, err
	}
	bind, err := choice("VOLLEY_BIND", "on", "off")
	s.encrypt, s.bind = encrypt == "on", bind == "on"
	return s, err
}

// choice returns a variable's value, by default the first.
func choice(name string, values ...string) (string, error) {
	value := cmp.Or(strings.ToLower(getenv(name)), values[0])
	if !slices.Contains(values, value) {
		return "", fmt.Errorf("%s is %q; it must be %s, or unset", name, getenv(name), strings.Join(values, ", "))
	}
	return value, nil
}

func readTimeout() (time.Duration, error) {
	text := getenv("VOLLEY_TIMEOUT")
	if text == "" {
		return defaultTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil {
		timeout, err = time.ParseDuration(text + "s")
	}
	if err != nil || timeout < minTimeout {
		return 0, fmt.Errorf("VOLLEY_TIMEOUT is %q; it must be a duration from %v up, such as 30s or 5m", text, minTimeout)
	}
	return min(timeout, maxTimeout), nil
}

// A seat is a rank and the size of its job.
type seat struct{ rank, size int }

// maxRanks is far above the largest jobs, and keeps a mistyped size from taking all memory.
const maxRanks = 1 << 20

func (s seat) checkSeat() error {
	if s.size < 1 || s.size > maxRanks {
		return fmt.Errorf("a job has from 1 to %d ranks, not %d", maxRanks, s.size)
	}
	if s.rank < 0 || s.rank >= s.size {
		return fmt.Errorf("there is no rank %d in a job of %d", s.rank, s.size)
	}
	return nil
}

// seatVariables name a rank and a size, innermost launcher first. SLURM_NTASKS is
// not among them: a batch script sees it, and is one process.
var seatVariables = []struct{ rank, size string }{
	{"VOLLEY_RANK", "VOLLEY_SIZE"},
	{"JOB_COMPLETION_INDEX", "VOLLEY_SIZE"},
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
	{"PMI_RANK", "PMI_SIZE"},
	{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
	{"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}

// seatFromEnvironment returns the zero seat if no launcher has given one.
func seatFromEnvironment() (seat, error) {
	for _, v := range seatVariables {
		if getenv(v.rank) != "" && getenv(v.size) != "" {
			return readSeat(v.rank, v.size)
		}
	}
	if getenv("VOLLEY_RANK") != "" || getenv("VOLLEY_SIZE") != "" {
		return readSeat("VOLLEY_RANK", "VOLLEY_SIZE")
	}
	return seat{}, nil
}

func readSeat(rankName, sizeName string) (seat, error) {
	rank, err1 := strconv.Atoi(getenv(rankName))
	size, err2 := strconv.Atoi(getenv(sizeName))
	if err1 != nil || err2 != nil {
		return seat{}, fmt.Errorf("%s is %q and %s is %q; both must be whole numbers", rankName, getenv(rankName), sizeName, getenv(sizeName))
	}
	s := seat{rank, size}
	if err := s.checkSeat(); err != nil {
		return seat{}, fmt.Errorf("%s and %s: %w", rankName, sizeName, err)
	}
	return s, nil
}
