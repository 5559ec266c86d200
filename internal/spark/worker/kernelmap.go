package worker

import (
	"context"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// runMap makes a row of the written columns for each row.
func (k *kernelJob) runMap(ctx context.Context, conn *wire.Conn) error {
	const nullWord = 64
	inSlots := len(conn.Wanted) <= nullWord &&
		!slices.ContainsFunc(conn.Wanted, func(i int) bool { return !row.SameBits(k.written[i].elem, k.results[i].field.Type) })
	var buffer []int32
	return eachBlock(conn, func(block wire.Block, first int64) error {
		if err := k.load(conn, block, first, nil); err != nil {
			return err
		}
		defer clear(k.nulls)
		k.skipNulls(&buffer)
		if _, err := k.launch(ctx, conn, 0, k.gatherItems()); err != nil {
			return err
		}
		if !inSlots {
			return k.encodeRows(conn)
		}
		stride := wire.SizeBytes + row.FixedSize(len(conn.Wanted))
		return conn.Send(block.Rows, block.Rows*stride, func(output []byte) { k.fillRows(output, stride, conn.Wanted) })
	})
}

func (k *kernelJob) encodeRows(conn *wire.Conn) error {
	item := 0
	for _, null := range k.nulls {
		f := conn.Begin(len(conn.Wanted))
		for i, wanted := range conn.Wanted {
			if null != 0 {
				conn.Writer.SetNull(f, i)
			} else {
				k.results[wanted].encode(&conn.Writer, f, i, k.written[wanted].at(item))
			}
		}
		item += 1 - int(null)
		if err := conn.End(); err != nil {
			return err
		}
	}
	return nil
}

// fillRows is encodeRows for values that go into their slots as they are, a column at a time.
func (k *kernelJob) fillRows(output []byte, stride int, wanted []int) {
	const firstSlot = wire.SizeBytes + 8
	if k.selected != nil || k.framed < len(k.nulls) {
		k.frameRows(output, stride, len(wanted))
	}
	for i, w := range wanted {
		c, slots := k.written[w], output[firstSlot+8*i:]
		values := c.data[:c.arg.Len()*c.size]
		switch c.size {
		case 1:
			scatter(slots, stride, view[[1]byte](values), k.selected)
		case 2:
			scatter(slots, stride, view[[2]byte](values), k.selected)
		case 4:
			scatter(slots, stride, view[[4]byte](values), k.selected)
		default:
			scatter(slots, stride, view[[8]byte](values), k.selected)
		}
	}
}

func (k *kernelJob) frameRows(output []byte, stride, fields int) {
	clear(output)
	k.framed = len(k.nulls)
	for i, null := range k.nulls {
		binary.NativeEndian.PutUint32(output[i*stride:], uint32(stride-wire.SizeBytes))
		if null != 0 && fields > 0 {
			binary.NativeEndian.PutUint64(output[i*stride+wire.SizeBytes:], 1<<fields-1)
			k.framed = 0
		}
	}
}

func scatter[T any](slots []byte, stride int, values []T, rows []int32) {
	for i, value := range values {
		if rows != nil {
			i = int(rows[i])
		}
		*(*T)(unsafe.Pointer(&slots[i*stride])) = value
	}
}
