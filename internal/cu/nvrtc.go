package cu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// nvrtc is NVIDIA's compiler. It is a part of the toolkit, not of the driver, and needs no GPU.
type nvrtc struct {
	major, minor int32
	capabilities []int32 // ascending
	functions    map[string]dynlib.Func
}

// The major versions of NVRTC that are looked for.
const oldestNVRTC, newestNVRTC = 11, 14

// findNVRTC loads the newest compiler whose output a driver of that major version takes.
func findNVRTC(driverMajor int) (*nvrtc, error) {
	names := []string{os.Getenv("VOLLEY_NVRTC_LIBRARY")}
	if names[0] == "" {
		names = nvrtcNames(min(driverMajor, newestNVRTC))
	}
	library, err := dynlib.Open(names...)
	switch {
	case err != nil && len(names) == 1, errors.Is(err, dynlib.ErrUnsupported):
		return nil, fmt.Errorf("NVRTC, the CUDA compiler, does not load: %w", err)
	case err != nil:
		return nil, fmt.Errorf("NVRTC, the CUDA compiler, is missing; install the CUDA toolkit or its package cuda-nvrtc, of version %d or older, or name the library in VOLLEY_NVRTC_LIBRARY", min(driverMajor, newestNVRTC))
	}
	n, err := bindNVRTC(library)
	switch {
	case err != nil:
		return nil, fmt.Errorf("NVRTC 11.2 or later is needed: %w", err)
	case int(n.major) > driverMajor:
		return nil, fmt.Errorf("NVRTC %d.%d is too new for a driver of CUDA %d", n.major, n.minor, driverMajor)
	}
	// NVRTC loads this by its bare name, which the system may not find in a toolkit's directory.
	builtins := fmt.Sprintf("libnvrtc-builtins.so.%d.%d", n.major, n.minor)
	if runtime.GOOS == "windows" {
		builtins = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", n.major, n.minor)
	}
	if filepath.IsAbs(library.Name) {
		_, _ = dynlib.Open(filepath.Join(filepath.Dir(library.Name), builtins)) // else the first build says what is missing
	}
	return n, nil
}

func nvrtcNames(newest int) []string {
	places := []string{""}
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"} {
		for _, below := range []string{"lib64", "lib", "bin", "bin/x64"} {
			if filepath.IsAbs(root) {
				places = append(places, filepath.Join(root, below))
			}
		}
	}
	var names []string
	for major := newest; major >= oldestNVRTC; major-- {
		unix, windows := fmt.Sprintf("libnvrtc.so.%d", major), fmt.Sprintf("nvrtc64_%d0_0.dll", major)
		if major == 11 {
			unix, windows = "libnvrtc.so.11.2", "nvrtc64_112_0.dll"
		}
		for _, place := range places {
			if runtime.GOOS == "windows" {
				names = append(names, filepath.Join(place, windows))
			} else {
				names = append(names, filepath.Join(place, unix))
			}
		}
	}
	return names
}

func bindNVRTC(library *dynlib.Library) (*nvrtc, error) {
	n := &nvrtc{functions: map[string]dynlib.Func{}}
	for name := range strings.FieldsSeq(`Version GetErrorString GetNumSupportedArchs GetSupportedArchs CreateProgram DestroyProgram
		CompileProgram GetProgramLogSize GetProgramLog GetCUBINSize GetCUBIN GetPTXSize GetPTX`) {
		f, err := library.Func("nvrtc" + name)
		if err != nil {
			return nil, err
		}
		n.functions[name] = f
	}
	var count int32
	err := cmp.Or(
		n.call("Version", uintptr(unsafe.Pointer(&n.major)), uintptr(unsafe.Pointer(&n.minor))),
		n.call("GetNumSupportedArchs", uintptr(unsafe.Pointer(&count))))
	if err != nil {
		return nil, err
	}
	n.capabilities = make([]int32, count)
	return n, n.call("GetSupportedArchs", uintptr(unsafe.Pointer(unsafe.SliceData(n.capabilities))))
}

//go:uintptrescapes
func (n *nvrtc) call(name string, args ...uintptr) error {
	if r := int32(n.functions[name].Call(args...)); r != 0 {
		return fmt.Errorf("nvrtc%s: %s", name, dynlib.GoString(n.functions["GetErrorString"].Call(uintptr(r))))
	}
	return nil
}

// A target is what NVRTC writes: its architecture option, and "CUBIN" or "PTX".
type target struct{ architecture, format string }

// targetFor prefers machine code, which any driver of the same major version loads. A GPU that
// is newer than the compiler gets PTX, for its driver to finish.
func (n *nvrtc) targetFor(capability int) (target, error) {
	at, found := slices.BinarySearch(n.capabilities, int32(capability))
	switch {
	case found:
		return target{fmt.Sprintf("sm_%d", capability), "CUBIN"}, nil
	case at == 0:
		return target{}, fmt.Errorf("NVRTC %d.%d cannot compile for sm_%d; an older one may", n.major, n.minor, capability)
	}
	return target{fmt.Sprintf("compute_%d", n.capabilities[at-1]), "PTX"}, nil
}

// options keep the IR's rounding. All but the first state NVRTC's defaults.
func (t target) options() []string {
	return []string{"--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true", "--disable-warnings", "--gpu-architecture=" + t.architecture}
}

func (n *nvrtc) compile(source driver.Source, t target, device string) ([]byte, error) {
	var program uintptr
	err := n.call("CreateProgram", uintptr(unsafe.Pointer(&program)),
		uintptr(unsafe.Pointer(dynlib.CString(source.Text))), uintptr(unsafe.Pointer(dynlib.CString("kernel.cu"))), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = n.call("DestroyProgram", uintptr(unsafe.Pointer(&program))) }()

	var pinner runtime.Pinner
	defer pinner.Unpin()
	var options []*byte
	for _, option := range append(t.options(), source.Options...) {
		options = append(options, dynlib.CString(option))
		pinner.Pin(options[len(options)-1])
	}
	dynlib.KeepSignals(func() {
		err = n.call("CompileProgram", program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])))
	})
	if err != nil {
		log, _ := n.fetch(program, "ProgramLog") // without a log, err is all there is
		return nil, &driver.BuildError{Device: device, Log: cmp.Or(strings.TrimSpace(dynlib.Text(log)), err.Error())}
	}
	return n.fetch(program, t.format)
}

// fetch returns one of a program's outputs.
func (n *nvrtc) fetch(program uintptr, output string) ([]byte, error) {
	var size int
	if err := n.call("Get"+output+"Size", program, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	return data[:size], n.call("Get"+output, program, uintptr(unsafe.Pointer(&data[0])))
}

var anyNVRTC = sync.OnceValues(func() (*nvrtc, error) { return findNVRTC(math.MaxInt) })

// Compile returns machine code for a compute capability, such as 90. It needs NVRTC, but no driver or GPU.
func Compile(source driver.Source, capability int) ([]byte, error) {
	n, err := anyNVRTC()
	if err != nil {
		return nil, err
	}
	t, err := n.targetFor(capability)
	if err != nil || t.format != "CUBIN" {
		return nil, fmt.Errorf("NVRTC %d.%d does not know sm_%d; it has %v", n.major, n.minor, capability, n.capabilities)
	}
	return n.compile(source, t, t.architecture)
}
