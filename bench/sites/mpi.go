package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// An mpi is a library that bench/collectives/mpi/install has installed, with its default collectives.
type mpi struct{ name, folder string }

var mpis = []mpi{{"Open MPI 5", "ompi5"}, {"MPICH 5", "mpich5"}}

func (m mpi) path(elem ...string) string {
	cache := os.Getenv("VOLLEY_PEERS")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache", "volley-peers")
	}
	return filepath.Join(append([]string{cache, m.folder}, elem...)...)
}

func (m mpi) program() string { return m.path("bin", "sitebench") }

func installMPIs() error {
	commands := [][]string{{"bench/collectives/mpi/install"}}
	for _, m := range mpis {
		commands = append(commands, []string{
			"cc", "-O2", "-o", m.program(), "bench/sites/mpi/sitebench.c", "-I" + m.path("include"),
			"-L" + m.path("lib"), "-Wl,-rpath," + m.path("lib"), "-Wl,--allow-shlib-undefined", "-lmpi",
		})
	}
	for _, command := range commands {
		if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command[0], err, out)
		}
	}
	return nil
}

// start launches the library's twin of this program. It is told not to spin, since ranks may outnumber cores.
func (m mpi) start(g *grid, hosts []host) (*job, error) {
	agent, err := g.do("agent")
	if err != nil {
		return nil, err
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(hosts), "[]"), " ", ",")
	flags := []string{
		"-launcher", "ssh", "-launcher-exec", agent, "-hosts", list,
		"-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1", "-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "10",
	}
	if m.folder == "ompi5" {
		flags = []string{
			"--allow-run-as-root", "--prtemca", "plm_ssh_agent", agent, "--host", list, "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1",
		}
	}
	args := append([]string{"exec", hosts[0].String(), m.path("bin", "mpiexec")}, flags...)
	return g.start(hosts, g.command(g.ctx, append(args, m.program())...))
}
