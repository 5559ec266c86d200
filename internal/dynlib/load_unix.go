//go:build (darwin || (linux && !android)) && (amd64 || arm64 || ppc64le || riscv64) && !volley_static

package dynlib

import (
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

func open(name string, global bool) (uintptr, error) {
	// The reason for a failure is kept for each thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if global {
		return purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	}
	return purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
}

func symbol(handle uintptr, name string) (uintptr, error) { return purego.Dlsym(handle, name) }

func call(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// An action has room for the struct sigaction of every system, which starts with the handler.
type action struct {
	handler uintptr
	_       [31]uintptr
}

const (
	signalCount   = 65
	ignoreHandler = 1 // SIG_IGN
)

var sigaction = sync.OnceValue(func() Func {
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, "sigaction")
	if err != nil {
		panic(err) // the program is linked against the C library
	}
	return Func(address)
})

// saved holds the actions from before the oldest call of KeepSignals that is still running.
var saved struct {
	sync.Mutex
	callers int
	actions [signalCount]action
}

// KeepSignals calls f, and then puts back the signal handlers that f replaced. Libraries
// built on LLVM install their own, with which a nil dereference in Go kills the process.
func KeepSignals(f func()) {
	saveActions()
	defer restoreActions()
	f()
}

func saveActions() {
	saved.Lock()
	defer saved.Unlock()
	if saved.callers++; saved.callers > 1 {
		return
	}
	for signal := uintptr(1); signal < signalCount; signal++ {
		sigaction().Call(signal, 0, uintptr(unsafe.Pointer(&saved.actions[signal])))
	}
}

func restoreActions() {
	saved.Lock()
	defer saved.Unlock()
	saved.callers--
	goHandler := saved.actions[syscall.SIGSEGV].handler
	now := new(action)
	for signal := uintptr(1); signal < signalCount; signal++ {
		if int32(sigaction().Call(signal, 0, uintptr(unsafe.Pointer(now)))) != 0 {
			continue // the C library keeps some signals to itself
		}
		switch now.handler {
		case saved.actions[signal].handler:
		case goHandler, ignoreHandler: // by package os/signal, meanwhile
		default:
			sigaction().Call(signal, uintptr(unsafe.Pointer(&saved.actions[signal])), 0)
		}
	}
}
