package main

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// sleepUntil waits as the MPI twin does. Go's own timers may be a millisecond late.
func sleepUntil(when time.Time) {
	at := unix.NsecToTimespec(when.UnixNano())
	for {
		if err := unix.ClockNanosleep(unix.CLOCK_REALTIME, unix.TIMER_ABSTIME, &at, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
