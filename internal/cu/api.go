package cu

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// API is CUDA on this machine. It loads nothing until it is asked for a device.
var API driver.AcceleratorAPI = api{}

type api struct{}

func (api) Name() string { return "cuda" }

func (api) Accelerators() ([]driver.Accelerator, error) {
	devices, err := survey()
	return devapi.Accelerators(devices), err
}

func (api) Find(which string) (driver.Accelerator, error) {
	devices, err := survey()
	if err != nil {
		return nil, err
	}
	d, err := devapi.Select("cuda", devices, which)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// survey keeps CUDA's numbers, which put the fastest device first unless the user says otherwise.
var survey = sync.OnceValues(func() (devices []*device, err error) {
	if err = load(); err == nil {
		dynlib.KeepSignals(func() { devices, err = listDevices() })
	}
	if err != nil {
		return nil, fmt.Errorf("no CUDA device: %w", err)
	}
	return devices, nil
})

func listDevices() ([]*device, error) {
	if err := libcuda.init.call(0); err != nil {
		return nil, err
	}
	version, versionErr := get[int32](libcuda.driverGetVersion)
	count, err := get[int32](libcuda.deviceGetCount)
	if err = cmp.Or(versionErr, err); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("NVIDIA's driver sees no GPU")
	}
	compiler, compilerErr := findNVRTC(int(version) / 1000)
	devices := make([]*device, count)
	for i := range devices {
		d := &device{compiler: compiler, noCompiler: compilerErr}
		d.describe(i, int(version))
		devices[i] = d
	}
	return devices, nil
}

// The attributes of a device. Those of a shape are three in a row.
const (
	maxThreadsPerBlock = 1
	maxBlockShape      = 2
	maxGridShape       = 5
	maxSharedMemory    = 8
	multiprocessors    = 16
	computeMode        = 20
	capabilityMajor    = 75
	capabilityMinor    = 76
	sharedByMPS        = 133
)

// The compute modes, other than the default.
const (
	modeProhibited = 2
	modeExclusive  = 3
)

const maxParameterBytes = 4096

type device struct {
	id         uintptr
	info       driver.AcceleratorInfo
	identity   string
	compiler   *nvrtc
	target     target
	noCompiler error // why compiler cannot serve
}

func (d *device) Info() *driver.AcceleratorInfo { return &d.info }
func (d *device) Identity() string              { return d.identity }

func (d *device) describe(ordinal, version int) {
	id, failure := get[int32](libcuda.deviceGet, uintptr(ordinal))
	d.id = uintptr(id)
	attribute := func(which uintptr) int {
		value, err := get[int32](libcuda.deviceGetAttribute, which, d.id)
		failure = cmp.Or(failure, err)
		return int(value)
	}
	shape := func(first uintptr) [3]int {
		return [3]int{attribute(first), attribute(first + 1), attribute(first + 2)}
	}
	var name [256]byte
	var uuid [16]byte
	memory, err := get[uintptr](libcuda.deviceTotalMem, d.id)
	failure = cmp.Or(failure, err,
		libcuda.deviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), d.id),
		libcuda.deviceGetUUID.call(uintptr(unsafe.Pointer(&uuid)), d.id))
	mode, capability := attribute(computeMode), 10*attribute(capabilityMajor)+attribute(capabilityMinor)
	if d.noCompiler == nil {
		d.target, d.noCompiler = d.compiler.targetFor(capability)
	}
	mps, _ := get[int32](libcuda.deviceGetAttribute, sharedByMPS, d.id) // older drivers cannot say
	d.identity = hex.EncodeToString(uuid[:])
	d.info = driver.AcceleratorInfo{
		API:           "cuda",
		Selector:      "cuda:" + strconv.Itoa(ordinal),
		Kind:          driver.KindGPU,
		Name:          dynlib.Text(name[:]),
		Vendor:        "NVIDIA",
		Platform:      "CUDA",
		Version:       fmt.Sprintf("CUDA %d.%d, sm_%d", version/1000, version%1000/10, capability),
		Float64:       true,
		Atomics64:     true,
		Subnormals:    true,
		Rounding:      true,
		Memory:        int64(memory),
		MaxAllocation: int64(memory),
		LocalMemory:   attribute(maxSharedMemory),
		MaxArguments:  maxParameterBytes,
		ComputeUnits:  attribute(multiprocessors),
		MaxGroup:      attribute(maxThreadsPerBlock),
		MaxGroupShape: shape(maxBlockShape),
		MaxGroups:     shape(maxGridShape),
		Exclusive:     devapi.Exclusive(mode == modeExclusive && mps == 0),
		Compiler:      d.noCompiler == nil,
	}
	switch {
	case failure != nil:
		d.info.Unusable = failure.Error()
	case mode == modeProhibited:
		d.info.Unusable = "its compute mode is prohibited"
	case capability < oldestCapability:
		d.info.Unusable = fmt.Sprintf("it is sm_%d, and sm_%d is needed", capability, oldestCapability)
	case d.noCompiler != nil && !devbinary.AnyPrebuilt():
		d.info.Unusable = d.noCompiler.Error()
	}
}

// Capability returns a device's compute capability, such as 90, or 0 if its version gives none.
func Capability(info *driver.AcceleratorInfo) int {
	_, digits, _ := strings.Cut(info.Version, "sm_")
	capability, _ := strconv.Atoi(digits)
	return capability
}

// oldestCapability is the first with atomic addition of doubles.
const oldestCapability = 60
