// Package cpu runs launches on this machine's cores.
//
// A short launch is a single task on the calling goroutine. A longer one is a
// job: its range is cut into tiles, each thread gets a contiguous share of them,
// and a thread that runs out steals from the others. The caller is always one of
// the threads, and never waits for a worker that has not started.
package cpu

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/volley-hpc/volley/driver"
)

func init() {
	driver.Register(vectorDriver{})
	driver.Register(goDriver{})
}

// A Device is the CPU, running the code for one instruction set.
type Device struct {
	ISA        driver.ISA
	MaxThreads int // GOMAXPROCS limits them too
}

// Name implements [driver.Device].
func (d Device) Name() string {
	if d.ISA == driver.Go {
		return "go"
	}
	return "cpu:" + d.ISA.String()
}

func (d Device) String() string { return d.Name() }

// Threads is the most threads that a launch may use now.
func (d Device) Threads() int {
	threads := min(d.MaxThreads, runtime.GOMAXPROCS(0))
	if limit := int(workerLimit.Load()); limit > 0 {
		return min(threads, limit)
	}
	return threads
}

var workerLimit atomic.Int64

// LimitWorkers caps the threads of every later launch, the caller's included. 0 lifts the cap.
func LimitWorkers(threads int) { workerLimit.Store(int64(threads)) }

// Run implements [driver.Device].
func (d Device) Run(ctx context.Context, l *driver.Launch) error {
	entry := l.Kernel.Entries[d.ISAFor(l.Kernel)]
	if l.Kernel.HasGroups() && l.Kernel.Reduction != nil {
		return d.reduceGroups(ctx, l, entry)
	}
	if inColumns(l) || !l.Serial && inStrips(l, &entry.Traits) {
		return runJob(ctx, l, entry, estimate(l, entry), d.Threads())
	}
	if !l.Serial {
		if work := estimate(l, entry); mayNeedHelp(l, entry, work) {
			if threads := d.Threads(); threads > 1 || openContest(l, entry, work) != nil || chooseCut(l, entry, work, threads).itemwise {
				return runJob(ctx, l, entry, work, threads)
			}
		}
	}
	return runAlone(ctx, l, entry)
}

// RunTiny runs a launch if it is so short that no other place could be worth a thought.
func (d Device) RunTiny(ctx context.Context, l *driver.Launch) (ran bool, err error) {
	entry := l.Kernel.Entries[d.ISAFor(l.Kernel)]
	if entry.Loops || l.Kernel.HasGroups() || estimate(l, entry) >= sampleFrom {
		return false, nil
	}
	return true, runAlone(ctx, l, entry)
}

// RunsGo reports whether the device runs a kernel as its Go function.
func (d Device) RunsGo(k *driver.Kernel) bool { return d.ISAFor(k) == driver.Go }

var hasVNNI = cpu.X86.HasAVX512VNNI && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VPOPCNTDQ

// ISAFor returns the instruction set in which the device runs a kernel.
func (d Device) ISAFor(k *driver.Kernel) driver.ISA {
	switch {
	case k.Entries[d.ISA] == nil:
		return driver.Go
	case d.ISA == driver.AVX512 && hasVNNI && k.Entries[driver.AVX512VNNI] != nil:
		return driver.AVX512VNNI
	}
	return d.ISA
}

// Best returns the device for this CPU's widest instruction set, on as many threads
// as VOLLEY_THREADS allowed at the first call.
var Best = sync.OnceValue(func() Device {
	isa := append(supported(), driver.Go)[0]
	if d, err := open(isa); err == nil {
		return d.(Device)
	}
	return Device{isa, 1}
})

// supported lists the vector instruction sets of this CPU, best first.
func supported() []driver.ISA {
	x := &cpu.X86
	switch {
	case runtime.GOARCH == "arm64": // Go itself needs NEON there
		return []driver.ISA{driver.NEON}
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return nil
	case x.HasAVX512F && x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return []driver.ISA{driver.AVX512, driver.AVX2}
	}
	return []driver.ISA{driver.AVX2}
}

type vectorDriver struct{}

func (vectorDriver) Name() string { return "cpu" }

func (vectorDriver) Devices() []driver.Device { return list(supported()...) }

func (vectorDriver) Open(which string) (driver.Device, error) {
	isas := supported()
	if which == "" {
		return open(append(isas, driver.Go)[0])
	}
	if i := slices.IndexFunc(isas, func(isa driver.ISA) bool { return isa.String() == which }); i >= 0 {
		return open(isas[i])
	}
	var names []string
	for _, d := range list(append(isas, driver.Go)...) {
		names = append(names, d.Name())
	}
	return nil, fmt.Errorf("no device %q; this CPU runs %s", "cpu:"+which, strings.Join(names, ", "))
}

type goDriver struct{}

func (goDriver) Name() string { return "go" }

func (goDriver) Devices() []driver.Device { return list(driver.Go) }

func (goDriver) Open(which string) (driver.Device, error) {
	if which != "" {
		return nil, fmt.Errorf("no device %q; there is only one go device", "go:"+which)
	}
	return open(driver.Go)
}

func list(isas ...driver.ISA) []driver.Device {
	var devices []driver.Device
	for _, isa := range isas {
		d, err := open(isa)
		if err != nil {
			d = &driver.Unusable{Selector: Device{ISA: isa}.Name(), Reason: err}
		}
		devices = append(devices, d)
	}
	return devices
}

func open(isa driver.ISA) (driver.Device, error) {
	text := os.Getenv("VOLLEY_THREADS")
	if text == "" {
		return Device{isa, math.MaxInt}, nil
	}
	threads, err := strconv.Atoi(text)
	if err != nil || threads < 1 {
		return nil, fmt.Errorf("VOLLEY_THREADS is %q; it must be a whole number from 1 up, or unset", text)
	}
	return Device{isa, threads}, nil
}
