package worker

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// Where a column's values come from.
type source uint8

const (
	zeros source = iota
	packed
	section
)

// A column is one of a kernel's slices.
type column struct {
	name   string
	elem   reflect.Type
	size   int
	arg    reflect.Value
	source source
	number int // among the feed's columns or sections
	decode row.Decoder

	data          []byte // of the block's rows, and later of its items
	own, gathered []uint64
}

// resize returns aligned memory of a size, from a buffer that is kept for the next block.
func resize(buffer *[]uint64, size int) []byte {
	*buffer = slices.Grow((*buffer)[:0], size/8+1)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*buffer))), size)
}

func (c *column) at(i int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.data)), i*c.size)
}

// load finds or decodes each column of a block. It calls live, unless that is nil,
// with the sections of each row that has no null.
func (k *kernelJob) load(conn *wire.Conn, block wire.Block, first int64, live func(i int, sections [][]byte)) error {
	feed := &k.plan.Feed
	k.first, k.nulls, k.selected = first, block.Data[:block.Rows], nil
	var decoded []*column
	for _, c := range k.columns {
		if c.source == packed {
			c.data = block.Data[feed.Offsets[c.number]:][:block.Rows*c.size]
			continue
		}
		c.data = resize(&c.own, block.Rows*c.size)
		clear(c.data)
		if c.source == section {
			decoded = append(decoded, c)
		}
	}
	if len(feed.Sections) == 0 {
		return nil
	}
	sections := make([][]byte, len(feed.Sections))
	return eachRow(block, feed.Start, sections, func(i int) error {
		if k.nulls[i] != 0 || slices.ContainsFunc(decoded, func(c *column) bool { return row.Of(sections[c.number], 1).IsNull(0) }) {
			k.nulls[i] = 1
			return nil
		}
		for _, c := range decoded {
			if err := c.decode(row.Of(sections[c.number], 1), 0, c.at(i)); err != nil {
				return fmt.Errorf("kernel %s: partition %d, row %d: column %s: %w", k.name, conn.Partition, k.rowOf(i), c.name, err)
			}
		}
		if live != nil {
			live(i, sections)
		}
		return nil
	})
}

// skipNulls selects the rows that have no null, so that the kernel never sees what stands for one.
func (k *kernelJob) skipNulls(buffer *[]int32) {
	if bytes.IndexByte(k.nulls, 1) < 0 {
		return
	}
	k.selected = slices.Grow((*buffer)[:0], len(k.nulls))
	for i, null := range k.nulls {
		if null == 0 {
			k.selected = append(k.selected, int32(i))
		}
	}
	*buffer = k.selected
}

// gatherItems leaves only the selected rows in each column, and returns how many they are.
func (k *kernelJob) gatherItems() int {
	if k.selected == nil {
		return len(k.nulls)
	}
	for _, c := range k.columns {
		if c.source != zeros {
			c.gather(k.selected)
		}
	}
	return len(k.selected)
}

func (c *column) gather(rows []int32) {
	from, to := c.data, resize(&c.gathered, len(rows)*c.size)
	switch c.size {
	case 4:
		gather(view[uint32](to), view[uint32](from), rows)
	case 8:
		gather(view[uint64](to), view[uint64](from), rows)
	default:
		for i, r := range rows {
			copy(to[i*c.size:], from[int(r)*c.size:][:c.size])
		}
	}
	c.data = to
}

func gather[T any](to, from []T, rows []int32) {
	for i, r := range rows {
		to[i] = from[r]
	}
}

func view[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), uintptr(len(memory))/unsafe.Sizeof(*new(T)))
}
