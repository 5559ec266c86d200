// Package hint tells the core what a thread is about to do. No hint changes a result, and
// any address will do. Only amd64 takes them.
package hint
