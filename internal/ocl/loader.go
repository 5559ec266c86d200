package ocl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/dynlib"
)

// The properties of a platform.
const (
	platformVersion = 0x0901
	platformName    = 0x0902
)

type platform struct {
	*binding
	id            uintptr
	name, version string
}

// findPlatforms asks the system's loader, and then each vendor's library itself. That finds
// platforms where there is no loader, and tells why the loader left one out.
func findPlatforms() (platforms []*platform, problems []error) {
	add := func(ids []uintptr, bind func(id uintptr) *binding) {
		for _, id := range ids {
			if !slices.ContainsFunc(platforms, func(p *platform) bool { return p.id == id }) {
				platforms = append(platforms, newPlatform(id, bind(id)))
			}
		}
	}
	loader, loaderErr := dynlib.Open(loaderNames()...)
	if errors.Is(loaderErr, dynlib.ErrUnsupported) {
		return nil, []error{loaderErr}
	}
	if loaderErr == nil {
		var ids []uintptr
		ids, loaderErr = askLoader(loader)
		add(ids, func(uintptr) *binding { return exported(loader) })
	}
	for _, v := range vendors() {
		ids, err := askVendor(v.library)
		if err != nil && v.namedBy != "" {
			problems = append(problems, fmt.Errorf("the driver that %s names does not load: %w", v.namedBy, err))
		}
		add(ids, dispatched)
	}
	if len(platforms) == 0 && loaderErr != nil {
		problems = append(problems, loaderErr)
	}
	return platforms, problems
}

func newPlatform(id uintptr, b *binding) *platform {
	p := &platform{b, id, b.text(getPlatformInfo, id, platformName), b.text(getPlatformInfo, id, platformVersion)}
	if p.simulated() {
		b.serial = new(sync.Mutex)
	}
	return p
}

func (p *platform) simulated() bool { return p.name == "Oclgrind" }

// olderThan12 takes a version such as "OpenCL 1.1 Mesa".
func olderThan12(version string) bool {
	return strings.HasPrefix(version, "OpenCL 1.0") || strings.HasPrefix(version, "OpenCL 1.1")
}

func loaderNames() []string {
	if name := os.Getenv("VOLLEY_OPENCL_LIBRARY"); name != "" {
		return []string{name}
	}
	switch runtime.GOOS {
	case "darwin":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	case "windows":
		return []string{"OpenCL.dll"}
	}
	return []string{"libOpenCL.so.1"}
}

func askLoader(loader *dynlib.Library) ([]uintptr, error) {
	list, err := loader.Func("clGetPlatformIDs")
	if err != nil {
		return nil, err
	}
	return listPlatforms(list)
}

func askVendor(name string) ([]uintptr, error) {
	library, err := dynlib.Open(name)
	if err != nil {
		return nil, err
	}
	extension, err := library.Func("clGetExtensionFunctionAddress")
	if err != nil {
		return nil, err
	}
	list := extension.Call(uintptr(unsafe.Pointer(dynlib.CString("clIcdGetPlatformIDsKHR"))))
	if list == 0 {
		return nil, fmt.Errorf("%s is not an installable client driver", name)
	}
	return listPlatforms(dynlib.Func(list))
}

func listPlatforms(list dynlib.Func) ([]uintptr, error) {
	var count uint32
	s := status(list.Call(0, 0, uintptr(unsafe.Pointer(&count))))
	if s == platformNotFound || s == 0 && count == 0 {
		return nil, nil
	}
	ids := make([]uintptr, count)
	if s == 0 {
		s = status(list.Call(uintptr(count), uintptr(unsafe.Pointer(&ids[0])), 0))
	}
	if s != 0 {
		return nil, check("clGetPlatformIDs", s)
	}
	return ids, nil
}

// A vendor is a driver's library. If nothing named it, it is a guess that may well fail.
type vendor struct{ library, namedBy string }

// vendors reads the settings that the loaders read. Windows keeps its list in the registry,
// which is left to the loader that comes with every driver there.
func vendors() []vendor {
	var list []vendor
	for _, library := range filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES")) {
		if library != "" {
			list = append(list, vendor{library, "OCL_ICD_FILENAMES"})
		}
	}
	if place := os.Getenv("OCL_ICD_VENDORS"); place != "" {
		return append(list, vendorsAt(place)...)
	}
	if runtime.GOOS != "linux" {
		return list
	}
	// Containers often have NVIDIA's library and no file that names it.
	return append(append(list, vendorsAt(vendorDirectory())...), vendor{library: "libnvidia-opencl.so.1"})
}

func vendorDirectory() string {
	if dir := os.Getenv("OPENCL_VENDOR_PATH"); dir != "" {
		return dir
	}
	return "/etc/OpenCL/vendors"
}

// vendorsAt takes a directory of .icd files, one such file, or a library.
func vendorsAt(place string) []vendor {
	entries, err := os.ReadDir(place)
	switch {
	case err == nil:
	case filepath.Ext(place) == ".icd" && filepath.Base(place) == place:
		return append(vendorIn(filepath.Join(vendorDirectory(), place)), vendorIn(place)...)
	case filepath.Ext(place) == ".icd":
		return vendorIn(place)
	case place != vendorDirectory():
		return []vendor{{place, "OCL_ICD_VENDORS"}}
	}
	var list []vendor
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".icd" {
			list = append(list, vendorIn(filepath.Join(place, entry.Name()))...)
		}
	}
	return list
}

func vendorIn(file string) []vendor {
	data, err := os.ReadFile(file)
	line, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), "\n")
	if err != nil || line == "" {
		return nil
	}
	return []vendor{{strings.TrimSpace(line), file}}
}
