package randkernel

// A Platform is a CPU that kernels run on.
type Platform struct {
	Arch     string   // as in GOARCH
	Emulator []string // a command that takes the program's path; nil for this CPU
	Devices  []string
}

// NEON is QEMU as a CPU with nothing beyond ARMv8.0.
var NEON = Platform{
	Arch:     "arm64",
	Emulator: []string{"qemu-aarch64", "-cpu", "cortex-a53"},
	Devices:  []string{"cpu:neon"},
}
