//go:build unix

package devtest

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// SignalsReachGo fails t, or kills the process, if a library has kept a signal's handler.
func SignalsReachGo(t *testing.T) {
	var nowhere *int
	zero := 0
	for name, fault := range map[string]func(){
		"a nil dereference": func() { runtime.KeepAlive(*nowhere) },
		"a zero divisor":    func() { runtime.KeepAlive(1 / zero) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s did not panic", name)
				}
			}()
			fault()
		}()
	}
	for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		received := make(chan os.Signal, 1)
		signal.Notify(received, s)
		Check(syscall.Kill(os.Getpid(), s))
		select {
		case <-received:
		case <-time.After(30 * time.Second):
			t.Errorf("%v did not arrive", s)
		}
		signal.Stop(received)
	}
}
