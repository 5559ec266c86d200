package ocl

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/dynlib"
)

// The properties of a device.
const (
	deviceType          = 0x1000
	deviceComputeUnits  = 0x1002
	deviceMaxGroup      = 0x1004
	deviceMaxGroupShape = 0x1005
	deviceAddressBits   = 0x100D
	deviceMaxAllocation = 0x1010
	deviceMaxArguments  = 0x1017
	deviceSingleConfig  = 0x101B
	deviceMemory        = 0x101F
	deviceLocalMemory   = 0x1023
	deviceLittleEndian  = 0x1026
	deviceAvailable     = 0x1027
	deviceHasCompiler   = 0x1028
	deviceName          = 0x102B
	deviceVendor        = 0x102C
	driverVersion       = 0x102D
	deviceProfile       = 0x102E
	deviceVersion       = 0x102F
	deviceExtensions    = 0x1030
	deviceDoubleConfig  = 0x1032
	deviceUnifiedMemory = 0x1035
	deviceMaxParts      = 0x1043
	deviceUUID          = 0x106A
	deviceMaxGroupAMD   = 0x4031
)

// The bits of deviceType.
const (
	typeCPU  = 1 << 1
	typeGPU  = 1 << 2
	typesAll = 0xFFFFFFFF
)

// The bits of deviceSingleConfig.
const (
	keepsSubnormals = 1 << 0
	hasInfAndNaN    = 1 << 1
	roundsToNearest = 1 << 2
	roundsDivision  = 1 << 7
)

const partitionEqually = 0x1086

type device struct {
	platform *platform
	id       uintptr
	info     driver.AcceleratorInfo
	identity string
	options  string // for every build
	// spins says that the driver keeps a core busy while it waits.
	spins bool

	mu    sync.Mutex
	parts map[int][]*device // by their number
}

func (d *device) Info() *driver.AcceleratorInfo { return &d.info }
func (d *device) Identity() string              { return d.identity }

func (p *platform) devices() ([]*device, error) {
	var count uint32
	if err := p.call(getDeviceIDs, p.id, typesAll, 0, 0, uintptr(unsafe.Pointer(&count))); err != nil || count == 0 {
		return nil, err
	}
	ids := make([]uintptr, count)
	if err := p.call(getDeviceIDs, p.id, typesAll, uintptr(count), uintptr(unsafe.Pointer(&ids[0])), 0); err != nil {
		return nil, err
	}
	return p.describeAll(ids), nil
}

func (p *platform) describeAll(ids []uintptr) []*device {
	devices := make([]*device, len(ids))
	for i, id := range ids {
		devices[i] = &device{platform: p, id: id, parts: map[int][]*device{}}
		devices[i].describe()
	}
	return devices
}

func (d *device) text(property uintptr) string {
	return strings.TrimSpace(d.platform.text(getDeviceInfo, d.id, property))
}

// word reads a cl_uint or a cl_bool, and long a cl_ulong, a bit field or a size_t.
func (d *device) word(property uintptr) int {
	return int(number[uint32](d.platform.binding, getDeviceInfo, d.id, property))
}

func (d *device) long(property uintptr) int64 {
	return int64(min(number[uint64](d.platform.binding, getDeviceInfo, d.id, property), math.MaxInt64))
}

func (d *device) describe() {
	const rounding = hasInfAndNaN | roundsToNearest | roundsDivision
	extensions, single := strings.Fields(d.text(deviceExtensions)), d.long(deviceSingleConfig)
	d.info = driver.AcceleratorInfo{
		API:              "opencl",
		Kind:             d.kind(),
		Name:             d.text(deviceName),
		Vendor:           d.text(deviceVendor),
		Platform:         d.platform.name,
		Version:          d.text(driverVersion) + ", " + d.text(deviceVersion),
		Unusable:         d.defect(extensions),
		Float64:          slices.Contains(extensions, "cl_khr_fp64") && d.long(deviceDoubleConfig) != 0,
		Atomics64:        slices.Contains(extensions, "cl_khr_int64_base_atomics"),
		Subnormals:       single&keepsSubnormals != 0,
		Rounding:         single&rounding == rounding,
		Memory:           d.long(deviceMemory),
		MaxAllocation:    d.long(deviceMaxAllocation),
		LocalMemory:      int(d.long(deviceLocalMemory)),
		MaxArguments:     int(d.long(deviceMaxArguments)),
		SharesHostMemory: d.word(deviceUnifiedMemory) != 0,
		ComputeUnits:     d.word(deviceComputeUnits),
		MaxGroup:         int(d.long(deviceMaxGroup)),
		MaxGroupShape:    d.platform.shape(getDeviceInfo, d.id, deviceMaxGroupShape),
		Compiler:         d.word(deviceHasCompiler) != 0,
	}
	if slices.Contains(extensions, "cl_amd_device_attribute_query") { // for kernels that declare their shape
		d.info.MaxGroup = max(d.info.MaxGroup, int(d.long(deviceMaxGroupAMD)))
	}
	d.info.Exclusive = devapi.Exclusive(d.info.Kind == driver.KindAccelerator)
	d.spins = strings.HasPrefix(d.platform.name, "NVIDIA")
	// OpenCL states no limit, but drivers count groups in 32 bits, and NVIDIA's has CUDA's limits.
	d.info.MaxGroups = [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16}
	d.options = "-w"
	if single&roundsDivision != 0 {
		d.options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	d.identity = d.platform.name + "/" + d.info.Name
	if d.info.Kind == driver.KindGPU && slices.Contains(extensions, "cl_khr_device_uuid") {
		d.identity = hex.EncodeToString(d.platform.bytes(getDeviceInfo, d.id, deviceUUID))
	}
}

// kind takes a simulator, which claims every type, for a CPU.
func (d *device) kind() driver.Kind {
	switch bits := d.long(deviceType); {
	case bits&typeCPU != 0:
		return driver.KindCPU
	case bits&typeGPU != 0:
		return driver.KindGPU
	}
	return driver.KindAccelerator
}

// defect says why the device can run no kernel, or is empty.
func (d *device) defect(extensions []string) string {
	switch version := d.text(deviceVersion); {
	case olderThan12(version) || olderThan12(d.platform.version):
		return "it has " + version + ", and OpenCL 1.2 is needed"
	case d.word(deviceAvailable) == 0:
		return "its driver says that it is not available"
	case d.word(deviceLittleEndian) == 0:
		return "it is big-endian"
	case d.text(deviceProfile) == "EMBEDDED_PROFILE" && d.word(deviceAddressBits) < 64 && !slices.Contains(extensions, "cles_khr_int64"):
		return "it has no 64-bit integers"
	}
	return ""
}

// part returns a sub-device, given as "1/4".
func (d *device) part(which string) (*device, error) {
	before, after, _ := strings.Cut(which, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return nil, fmt.Errorf("%q is no part of a device; of two parts, one is @0/2 and the other @1/2", "@"+which)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.parts[count] == nil {
		parts, err := d.divide(count)
		if err != nil {
			return nil, fmt.Errorf("%s (%s) cannot be divided in %d: %w", d.info.Selector, d.info.Name, count, err)
		}
		d.parts[count] = parts
	}
	return d.parts[count][index], nil
}

func (d *device) divide(count int) ([]*device, error) {
	if limit := min(d.word(deviceMaxParts), d.info.ComputeUnits); count > limit {
		return nil, fmt.Errorf("it allows %d parts", limit)
	}
	units := d.info.ComputeUnits / count
	properties := [...]uintptr{partitionEqually, uintptr(units), 0}
	ids := make([]uintptr, d.info.ComputeUnits/units)
	var made uint32
	var err error
	dynlib.KeepSignals(func() {
		err = d.platform.call(createSubDevices, d.id, uintptr(unsafe.Pointer(&properties)),
			uintptr(len(ids)), uintptr(unsafe.Pointer(&ids[0])), uintptr(unsafe.Pointer(&made)))
	})
	if err != nil {
		return nil, err
	}
	if int(made) < count {
		return nil, fmt.Errorf("its driver made %d parts", made)
	}
	parts := d.platform.describeAll(ids[:count])
	for i, part := range parts {
		suffix := fmt.Sprintf("@%d/%d", i, count)
		part.info.Selector, part.identity = d.info.Selector+suffix, d.identity+suffix
	}
	return parts, nil
}
