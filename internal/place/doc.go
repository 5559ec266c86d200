// Package place decides where launches run and keeps their data there.
//
// A [Store] holds the bytes of one array: in the host's memory (host.go), and in one
// window of each engine that has used it (memory.go). Its table says which copies are
// fresh. A [Device] is a set of workers, each with a memory. It gives a [Launch] to
// one of them (execute.go, auto.go) or divides it among them (share.go); whatever a
// worker lacks is then brought to it, and what it writes is stale elsewhere. A launch
// on plain slices borrows them as stores for its duration (borrow.go). On the host,
// consecutive launches may go through the cache together (tile.go).
//
// Nothing here orders commands. The caller keeps apart those whose extents conflict.
package place
