// Package socket reaches what the kernel knows about a TCP connection, through any
// wrappers such as TLS. Where a system does not offer something, it does without.
package socket

import "net"

// HangUp closes a connection without TLS's farewell, which can block on a dead link.
func HangUp(conn net.Conn) {
	if wrapped, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = wrapped.NetConn()
	}
	_ = conn.Close()
}
