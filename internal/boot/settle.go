package boot

import (
	"fmt"
	"os"
	"runtime"

	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/topology"
)

// settle confines the process to its share of the host. A GOMAXPROCS that the user has set stands.
func (j *Job) settle(share topology.Share) {
	if j.Rank() == 0 && getenv("OMPI_COMM_WORLD_SIZE") != "" {
		j.warnOfIdleCores()
	}
	if err := share.Bind(); err != nil {
		logLine(fmt.Sprintf("rank %d runs unbound: %v", j.Rank(), err))
	}
	if j.Size() == 1 || os.Getenv("GOMAXPROCS") != "" {
		return
	}
	cpu.LimitWorkers(share.Threads)
	if j.ranksSharingMemory() < j.Size() {
		// With every thread computing, Go would look at the network only each 10 ms, and so would answer puts and gets.
		share.Threads++
	}
	runtime.GOMAXPROCS(share.Threads)
}

func (j *Job) ranksSharingMemory() (n int) {
	for peer := range j.Size() {
		if j.SharesMemory(peer) {
			n++
		}
	}
	return n
}

// warnOfIdleCores is for Open MPI, which pins the ranks of a small job to one core each without being asked.
func (j *Job) warnOfIdleCores() {
	m, neighbours := topology.Detect(), 0
	for _, place := range j.Places() {
		if place.Host == 0 {
			neighbours++
		}
	}
	if m.CPUs[0].Core == m.CPUs[len(m.CPUs)-1].Core && 2*neighbours*len(m.CPUs) <= m.Online && m.Quota.CPUs == 0 {
		logLine(fmt.Sprintf("rank 0 is bound to one core, on a host with %d CPUs; with mpirun --bind-to none, the ranks share them all", m.Online))
	}
}
