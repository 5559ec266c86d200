package netbench

import "unsafe"

// AlignedBuffer returns n elements at an address that suits huge pages, and asks for those if huge.
func AlignedBuffer[T float64 | int64](n int, huge bool) []T {
	const hugePage = 2 << 20
	whole := (8*n + hugePage - 1) / hugePage * hugePage
	room := make([]byte, whole+hugePage)
	room = room[-uintptr(unsafe.Pointer(&room[0]))%hugePage:][:whole]
	if huge {
		adviseHugePages(room)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&room[0])), n)
}
