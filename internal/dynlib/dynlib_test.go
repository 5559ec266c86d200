//go:build linux && (amd64 || arm64) && !volley_static

package dynlib_test

import (
	"syscall"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/internal/devtest"
	"github.com/volley-hpc/volley/internal/dynlib"
)

func TestCalls(t *testing.T) {
	libc := devtest.Must(dynlib.Open("libmissing.so", "libc.so.6"))
	text := dynlib.CString("a kernel")
	if n := devtest.Must(libc.Func("strlen")).Call(uintptr(unsafe.Pointer(text))); n != 8 {
		t.Errorf("strlen gave %d", n)
	}
	copied := devtest.Must(libc.Func("strdup")).Call(uintptr(unsafe.Pointer(text)))
	defer devtest.Must(libc.Func("free")).Call(copied)
	if got := dynlib.GoString(copied); got != "a kernel" {
		t.Errorf("strdup gave %q", got)
	}
	_, err := libc.Func("missing")
	devtest.WantError(t, err, "libc.so.6 has no symbol missing")
	_, err = dynlib.Open("libone.so", "libtwo.so")
	devtest.WantError(t, err, "libone.so", "libtwo.so")
}

func TestHandlersComeBack(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		libc := devtest.Must(dynlib.Open("libc.so.6"))
		install, abort := devtest.Must(libc.Func("signal")), devtest.Must(libc.Symbol("abort"))
		dynlib.KeepSignals(func() {
			install.Call(uintptr(syscall.SIGSEGV), abort)
			dynlib.KeepSignals(func() { install.Call(uintptr(syscall.SIGUSR1), abort) })
			install.Call(uintptr(syscall.SIGFPE), abort)
		})
		devtest.SignalsReachGo(t)
	})
}
