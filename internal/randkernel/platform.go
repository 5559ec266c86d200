package randkernel

import "runtime"

// A Platform is a CPU that kernels run on.
type Platform struct {
	Arch     string   // as in GOARCH
	Emulator []string // a command that takes the program's path; nil for this CPU
	Devices  []string
	Ranks    int // if not 0, the program is a job of so many, on this CPU
}

// Cluster is a job on this host, as one device.
func Cluster(ranks int) Platform {
	return Platform{Arch: runtime.GOARCH, Devices: []string{"cluster"}, Ranks: ranks}
}

// NEON is QEMU as a CPU with nothing beyond ARMv8.0.
var NEON = Platform{
	Arch:     "arm64",
	Emulator: []string{"qemu-aarch64", "-cpu", "cortex-a53"},
	Devices:  []string{"cpu:neon"},
}
