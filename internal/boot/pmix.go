package boot

import (
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"
	"unsafe"

	"github.com/volley-hpc/volley/internal/dynlib"
)

// The layouts of PMIx's structures on 64-bit machines, the same from version 2 on.
type (
	pmixProc struct {
		namespace [256]byte
		rank      uint32
	}
	pmixValue struct {
		kind uint16
		data [3]uintptr
	}
	pmixInfo struct {
		key   [512]byte
		flags uint32
		value pmixValue
	}
)

const (
	pmixWildcard   = 0xfffffffe
	pmixGlobal     = 3 // scope
	pmixBool       = 1
	pmixUint32     = 14
	pmixByteObject = 27
)

// A pmix speaks to Open MPI's launcher or to Slurm, through their own library.
type pmix struct {
	functions map[string]dynlib.Func
	self      *pmixProc
	size      int
}

// detectPMIx falls back on a file if the library cannot be loaded, as in a static build.
func detectPMIx(given seat) (launcher, error) {
	library, err := loadPMIx()
	switch {
	case err == nil:
		return &byStore{open: func() (store, error) { return openPMIx(library) }}, nil
	case getenv("VOLLEY_PMIX_LIBRARY") != "" || given.size == 0:
		return nil, fmt.Errorf("the launcher needs libpmix, which VOLLEY_PMIX_LIBRARY may name: %w", err)
	case getenv("OMPI_COMM_WORLD_SIZE") != "":
		return newByFile(given, getenv("PMIX_NAMESPACE"), getenv("OMPI_COMM_WORLD_LOCAL_SIZE") == getenv("OMPI_COMM_WORLD_SIZE")), nil
	}
	return slurmFile(given), nil
}

func loadPMIx() (*dynlib.Library, error) {
	if name := getenv("VOLLEY_PMIX_LIBRARY"); name != "" {
		return dynlib.OpenGlobal(name)
	}
	names := []string{"libpmix.so.2", "libpmix.2.dylib"}
	if own := mappedByAncestor("libpmix.so"); own != "" {
		names = append([]string{own}, names...)
	}
	return dynlib.OpenGlobal(names...)
}

// ancestors lists the /proc directories of this process's parent, its parent, and so on.
func ancestors() (dirs []string) {
	for pid := fmt.Sprint(os.Getppid()); pid != "0" && pid != ""; {
		dirs = append(dirs, "/proc/"+pid)
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		pid, _, _ = strings.Cut(rest, "\n")
	}
	return dirs
}

// mappedByAncestor returns the path of the library that the launcher itself uses, if that can be seen.
func mappedByAncestor(prefix string) string {
	for _, dir := range ancestors() {
		maps, _ := os.ReadFile(dir + "/maps")
		for line := range strings.Lines(string(maps)) {
			if i := strings.IndexByte(line, '/'); i >= 0 && strings.HasPrefix(path.Base(line[i:]), prefix) {
				return strings.TrimSpace(line[i:])
			}
		}
	}
	return ""
}

func openPMIx(library *dynlib.Library) (store, error) {
	p := &pmix{functions: map[string]dynlib.Func{}, self: new(pmixProc)}
	var err error
	for _, name := range []string{"Init", "Put", "Commit", "Fence", "Get", "Finalize", "Abort"} {
		if p.functions[name], err = library.Func("PMIx_" + name); err != nil {
			return nil, err
		}
	}
	dynlib.KeepSignals(func() { err = p.call("Init", uintptr(unsafe.Pointer(p.self)), 0, 0) })
	if err != nil {
		return nil, fmt.Errorf("%w (from %s; VOLLEY_PMIX_LIBRARY can name the launcher's own)", err, library.Name)
	}
	size, err := p.lookUp(pmixWildcard, "pmix.job.size", pmixUint32)
	if err != nil {
		return nil, err
	}
	p.size = int(*(*uint32)(unsafe.Pointer(&size.data)))
	return p, nil
}

//go:uintptrescapes
func (p *pmix) call(name string, args ...uintptr) error {
	if status := int32(p.functions[name].Call(args...)); status != 0 {
		return fmt.Errorf("PMIx_%s failed with status %d", name, status)
	}
	return nil
}

// lookUp returns a value that the library has allocated. The few that joining needs are never freed.
func (p *pmix) lookUp(rank uint32, key string, kind uint16) (*pmixValue, error) {
	proc, address := &pmixProc{p.self.namespace, rank}, new(uintptr)
	err := p.call("Get", uintptr(unsafe.Pointer(proc)), uintptr(unsafe.Pointer(dynlib.CString(key))), 0, 0, uintptr(unsafe.Pointer(address)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	value := (*pmixValue)(dynlib.Pointer(*address))
	if value == nil || value.kind != kind {
		return nil, errors.New("PMIx has a value of the wrong type for " + key)
	}
	return value, nil
}

func (p *pmix) seat() seat { return seat{int(p.self.rank), p.size} }

func (p *pmix) put(key, text string) error {
	bytes := dynlib.CString(text)
	var pinned runtime.Pinner
	pinned.Pin(bytes)
	defer pinned.Unpin()
	value := &pmixValue{pmixByteObject, [3]uintptr{uintptr(unsafe.Pointer(bytes)), uintptr(len(text))}}
	if err := p.call("Put", pmixGlobal, uintptr(unsafe.Pointer(dynlib.CString(key))), uintptr(unsafe.Pointer(value))); err != nil {
		return err
	}
	return p.call("Commit")
}

func (p *pmix) fence() error {
	collect := &pmixInfo{value: pmixValue{kind: pmixBool}}
	copy(collect.key[:], "pmix.collect")
	*(*bool)(unsafe.Pointer(&collect.value.data)) = true
	return p.call("Fence", 0, 0, uintptr(unsafe.Pointer(collect)), 1)
}

func (p *pmix) get(rank int, key string) (string, error) {
	value, err := p.lookUp(uint32(rank), key, pmixByteObject)
	if err != nil {
		return "", err
	}
	return string(unsafe.Slice((*byte)(dynlib.Pointer(value.data[0])), value.data[1])), nil
}

// The process is about to exit, so there is nothing to do about an error in these.
func (p *pmix) finalize() { _ = p.call("Finalize", 0, 0) }

func (p *pmix) abort(status int) {
	_ = p.call("Abort", uintptr(status), uintptr(unsafe.Pointer(dynlib.CString("a rank failed"))), 0, 0)
}
