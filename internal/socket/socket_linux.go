package socket

import (
	"math"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// LeastTrip returns the least round trip that the kernel has timed, or 0.
func LeastTrip(conn net.Conn) time.Duration {
	if least := info(conn).Min_rtt; least != math.MaxUint32 {
		return time.Duration(least) * time.Microsecond
	}
	return 0
}

// DeliveryRate returns the bytes per second at which data was last acknowledged, or 0.
func DeliveryRate(conn net.Conn) float64 { return float64(info(conn).Delivery_rate) }

func info(conn net.Conn) (known unix.TCPInfo) {
	control(conn, func(fd int) {
		if got, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			known = *got
		}
	})
	return known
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
