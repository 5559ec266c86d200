// Package mpi carries the fabric's bytes through the MPI library that is installed, and so over
// whatever network that can drive. It loads the library at run time, and knows three binary interfaces.
package mpi

import (
	"fmt"
	"regexp"
	"runtime"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/dynlib"
)

// An abi holds the constants that differ between the libraries.
type abi struct{ commWorld, byteType, threadMultiple, statusIgnore uintptr }

var (
	standardABI = abi{0x101, 0x247, 4096, 0}
	mpichABI    = abi{0x44000000, 0x4c00010d, 3, 1}
)

func recognise(library *dynlib.Library) (abi, error) {
	if world, err := library.Symbol("ompi_mpi_comm_world"); err == nil {
		byteType, err := library.Symbol("ompi_mpi_byte")
		return abi{world, byteType, 3, 0}, err
	}
	if version, err := library.Func("MPI_Abi_get_version"); err == nil {
		numbers := new([2]int32)
		if version.Call(uintptr(unsafe.Pointer(&numbers[0])), uintptr(unsafe.Pointer(&numbers[1]))); numbers[0] == 1 {
			return standardABI, nil
		}
	}
	return mpichABI, nil
}

type function int

const (
	initThread function = iota
	commRank
	commSize
	allGather
	broadcast
	startSend
	startReceive
	test
	cancel
	wait
	finalize
	abort
	libraryVersion
)

var functionNames = [...]string{
	"MPI_Init_thread", "MPI_Comm_rank", "MPI_Comm_size", "MPI_Allgather", "MPI_Bcast",
	"MPI_Isend", "MPI_Irecv", "MPI_Test", "MPI_Cancel", "MPI_Wait", "MPI_Finalize", "MPI_Abort",
	"MPI_Get_library_version",
}

// A World is MPI_COMM_WORLD. A process can have one, once.
type World struct {
	Rank, Size int
	Library    string

	abi
	functions [len(functionNames)]dynlib.Func
	onMain    chan func() // runs on the thread that initialised MPI, which alone may finalise it

	mu      sync.Mutex
	streams []*stream
}

// Open loads the first of the libraries that it can, and initialises it.
func Open(libraries ...string) (*World, error) {
	library, err := dynlib.OpenGlobal(libraries...)
	if err != nil {
		return nil, fmt.Errorf("no MPI library can be loaded; VOLLEY_MPI_LIBRARY may name one: %w", err)
	}
	w := &World{Library: library.Name, onMain: make(chan func())}
	for f, name := range functionNames {
		if w.functions[f], err = library.Func(name); err != nil {
			return nil, err
		}
	}
	if w.abi, err = recognise(library); err != nil {
		return nil, err
	}
	go func() {
		runtime.LockOSThread()
		for f := range w.onMain {
			f()
		}
	}()
	w.do(func() { dynlib.KeepSignals(func() { err = w.initialise() }) })
	return w, err
}

func (w *World) do(f func()) {
	done := make(chan struct{})
	w.onMain <- func() { f(); close(done) }
	<-done
}

func (w *World) initialise() error {
	n := new(int32)
	if err := w.call(initThread, 0, 0, w.threadMultiple, uintptr(unsafe.Pointer(n))); err != nil {
		return err
	}
	// Calls never overlap, but they come from many threads. That is the level below the highest.
	if serialized := w.threadMultiple/2 + w.threadMultiple%2; uintptr(*n) < serialized {
		return fmt.Errorf("%s was built without support for threads", w.Library)
	}
	if err := w.call(commRank, w.commWorld, uintptr(unsafe.Pointer(n))); err != nil {
		return err
	}
	w.Rank = int(*n)
	err := w.call(commSize, w.commWorld, uintptr(unsafe.Pointer(n)))
	w.Size = int(*n)
	return err
}

//go:uintptrescapes
func (w *World) call(f function, args ...uintptr) error {
	if status := int32(w.functions[f].Call(args...)); status != 0 {
		return fmt.Errorf("%s failed with status %d", functionNames[f], status)
	}
	return nil
}

// AllGather returns every rank's bytes in order. They are not empty, and all have one length.
func (w *World) AllGather(mine []byte) ([]byte, error) {
	all := make([]byte, w.Size*len(mine))
	return all, w.call(allGather, uintptr(unsafe.Pointer(&mine[0])), uintptr(len(mine)), w.byteType,
		uintptr(unsafe.Pointer(&all[0])), uintptr(len(mine)), w.byteType, w.commWorld)
}

// Broadcast copies rank 0's bytes over those of the others.
func (w *World) Broadcast(b []byte) error {
	return w.call(broadcast, uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), w.byteType, 0, w.commWorld)
}

// CloseStreams takes back the buffers that wait for messages, once the streams are out of use.
func (w *World) CloseStreams() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.streams {
		s.close()
	}
}

// Finalize ends MPI, after CloseStreams. The process is about to exit, so errors do not matter.
func (w *World) Finalize() { w.do(func() { _ = w.call(finalize) }) }

// FinalizeMayHang reports whether the library is MPICH before 4.2, over UCX. There a rank that has
// closed its connections waits for the launcher, and no longer answers one that is still closing its own.
func (w *World) FinalizeMayHang() bool {
	const longestVersion = 8192 // MPI_MAX_LIBRARY_VERSION_STRING, where it is greatest
	version, length := make([]byte, longestVersion), new(int32)
	err := w.call(libraryVersion, uintptr(unsafe.Pointer(&version[0])), uintptr(unsafe.Pointer(length)))
	return err == nil && hangsInFinalize.Match(version)
}

var hangsInFinalize = regexp.MustCompile(`(?s)^MPICH Version:\s*(3\.|4\.[01]\D).*MPICH Device:\s*ch4:ucx`)

// Abort asks the launcher to end the job.
func (w *World) Abort(status int) { _ = w.call(abort, w.commWorld, uintptr(status)) }
