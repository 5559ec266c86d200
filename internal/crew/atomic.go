package crew

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// mergeAtomically returns how the sums of a buffer's atomics go into the program's own memory, where its goroutines and
// its other launches may be updating the same elements. The result is for one goroutine at a time.
func mergeAtomically(b *driver.Buffer, element *byte) func(dst, src []byte) {
	// A wide word may also be two narrow numbers, and is then swapped as one.
	if (b.ElemSize|uintptr(unsafe.Pointer(element)))%8 == 0 {
		return (&atomicMerger[uint64]{Merger: b.Merger, load: atomic.LoadUint64, swap: atomic.CompareAndSwapUint64}).merge
	}
	return (&atomicMerger[uint32]{Merger: b.Merger, load: atomic.LoadUint32, swap: atomic.CompareAndSwapUint32}).merge
}

// An atomicMerger merges into a copy of a few words, and swaps in those that have changed.
type atomicMerger[W uint32 | uint64] struct {
	driver.Merger
	load        func(*W) W
	swap        func(word *W, old, merged W) bool
	old, merged [256]W
}

func (m *atomicMerger[W]) merge(dst, src []byte) {
	terms := reader(src)
	for batch := range slices.Chunk(dst, int(unsafe.Sizeof(m.old))) {
		m.mergeBatch(batch, terms.take(int64(len(batch))))
	}
}

func (m *atomicMerger[W]) mergeBatch(dst, src []byte) {
	size := int(unsafe.Sizeof(W(0)))
	words, merged := unsafe.Slice((*W)(unsafe.Pointer(&dst[0])), len(dst)/size), unsafe.Slice((*byte)(unsafe.Pointer(&m.merged)), len(dst))
	for i := range words {
		m.old[i] = m.load(&words[i])
	}
	m.merged = m.old
	m.Merge(merged, src)
	for i := range words {
		for m.merged[i] != m.old[i] && !m.swap(&words[i], m.old[i], m.merged[i]) {
			m.old[i] = m.load(&words[i])
			m.merged[i] = m.old[i]
			m.Merge(merged[i*size:][:size], src[i*size:][:size])
		}
	}
}
