package socket

import (
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// LeastTrip returns the least round trip that the kernel has timed, or 0.
func LeastTrip(conn net.Conn) (trip time.Duration) {
	control(conn, func(fd int) {
		const unmeasured = ^uint32(0)
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil && info.Min_rtt != unmeasured {
			trip = time.Duration(info.Min_rtt) * time.Microsecond
		}
	})
	return trip
}

// Limit makes writes block while the kernel holds more than unsent bytes that have not
// yet left, and fails the connection when data goes unacknowledged for the timeout.
func Limit(conn net.Conn, unsent int, timeout time.Duration) {
	control(conn, func(fd int) {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsent)
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(min(timeout, 24*time.Hour).Milliseconds()))
	})
}

func control(conn net.Conn, use func(fd int)) {
	switch c := conn.(type) {
	case syscall.Conn:
		if raw, err := c.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { use(int(fd)) })
		}
	case interface{ NetConn() net.Conn }:
		control(c.NetConn(), use)
	}
}
