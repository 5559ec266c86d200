package randkernel

// An Emulator runs Linux programs that are built for another CPU.
type Emulator struct {
	Arch    string   // as in GOARCH
	Command []string // takes the program's path
	Devices []string // those that its CPU has
}

// NEON is QEMU as a CPU with nothing beyond ARMv8.0.
var NEON = &Emulator{
	Arch:    "arm64",
	Command: []string{"qemu-aarch64", "-cpu", "cortex-a53"},
	Devices: []string{"cpu:neon", plainDevice},
}
