// Package socket reaches what the kernel knows about a TCP connection, through any
// wrappers such as TLS. Where a system does not offer something, it does without.
package socket
