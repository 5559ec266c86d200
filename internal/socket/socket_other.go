//go:build !linux

package socket

import (
	"net"
	"time"
)

// LeastTrip returns 0: only Linux tells.
func LeastTrip(net.Conn) time.Duration { return 0 }

// DeliveryRate returns 0 likewise.
func DeliveryRate(net.Conn) float64 { return 0 }

// Limit does nothing: only Linux has both limits.
func Limit(net.Conn, int, time.Duration) {}
