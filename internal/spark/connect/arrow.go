package connect

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/volley-hpc/volley/internal/spark/row"
)

// A Batch is a part of a result.
type Batch struct {
	Fields []row.Field
	reader *ipc.Reader
}

// ReadBatch opens an Arrow stream.
func ReadBatch(stream []byte) (*Batch, error) {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, fmt.Errorf("reading a result: %w", err)
	}
	return &Batch{fieldsOf(reader.Schema().Fields()), reader}, nil
}

// Rows yields the batch's rows, once. Each is valid until the next.
func (b *Batch) Rows(yield func([]byte, error) bool) {
	defer b.reader.Release()
	var w row.Writer
	for b.reader.Next() {
		record := b.reader.RecordBatch()
		for j := range int(record.NumRows()) {
			w.Buffer = w.Buffer[:0]
			f := w.BeginRow(len(b.Fields))
			for i, column := range record.Columns() {
				put(&w, f, i, b.Fields[i].Type, column, j)
			}
			if !yield(w.Buffer, nil) {
				return
			}
		}
	}
	if err := b.reader.Err(); err != nil {
		yield(nil, fmt.Errorf("reading a result: %w", err))
	}
}

func fieldsOf(fields []arrow.Field) []row.Field {
	converted := make([]row.Field, len(fields))
	for i, f := range fields {
		converted[i] = row.NewField(f.Name, typeOf(f.Type))
	}
	return converted
}

var simpleKinds = map[arrow.Type]row.Kind{
	arrow.NULL: row.Void, arrow.BOOL: row.Bool, arrow.FLOAT32: row.Float, arrow.FLOAT64: row.Double,
	arrow.INT8: row.Byte, arrow.INT16: row.Short, arrow.INT32: row.Int, arrow.INT64: row.Long,
	arrow.DATE32: row.Date, arrow.TIMESTAMP: row.Timestamp, arrow.INTERVAL_MONTHS: row.Months, arrow.DURATION: row.Micros,
	arrow.STRING: row.String, arrow.LARGE_STRING: row.String, arrow.BINARY: row.Binary, arrow.LARGE_BINARY: row.Binary,
}

func typeOf(t arrow.DataType) *row.Type {
	switch t := t.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return &row.Type{Kind: row.LocalTimestamp}
		}
	case *arrow.Decimal128Type:
		return &row.Type{Kind: row.Decimal, Precision: int(t.Precision), Scale: int(t.Scale)}
	case *arrow.ListType:
		return &row.Type{Kind: row.Array, Elem: typeOf(t.Elem())}
	case *arrow.MapType:
		return &row.Type{Kind: row.Map, Key: typeOf(t.KeyType()), Elem: typeOf(t.ItemType())}
	case *arrow.StructType:
		return &row.Type{Kind: row.Struct, Fields: fieldsOf(t.Fields())}
	}
	if kind, ok := simpleKinds[t.ID()]; ok {
		return &row.Type{Kind: kind}
	}
	return row.Unknown(t.Name())
}

// put stores element j of a column as value i.
func put(w *row.Writer, f row.Frame, i int, t *row.Type, column arrow.Array, j int) {
	if t.Kind == row.Void || t.Kind == row.Other || column.IsNull(j) {
		w.SetNull(f, i)
		return
	}
	switch column := column.(type) {
	case *array.Boolean:
		if column.Value(j) {
			w.SetInteger(f, i, 1, 1)
		}
	case *array.Decimal128:
		w.SetDecimal(f, i, t, column.Value(j).BigInt())
	case interface{ Value(int) string }:
		w.SetBytes(f, i, []byte(column.Value(j)))
	case interface{ Value(int) []byte }:
		w.SetBytes(f, i, column.Value(j))
	case *array.List:
		start, end := column.ValueOffsets(j)
		elements := w.BeginArray(int(end-start), t.Elem)
		filler(w, t.Elem, column.ListValues(), start, end)(elements)
		w.End(f, i, elements)
	case *array.Map:
		start, end := column.ValueOffsets(j)
		w.SetMap(f, i, t, int(end-start), filler(w, t.Key, column.Keys(), start, end), filler(w, t.Elem, column.Items(), start, end))
	case *array.Struct:
		fields := w.BeginRow(len(t.Fields))
		for k, field := range t.Fields {
			put(w, fields, k, field.Type, column.Field(k), j)
		}
		w.End(f, i, fields)
	default:
		data := column.Data()
		copy(w.Slot(f, i), data.Buffers()[1].Bytes()[(data.Offset()+j)*t.Width():][:t.Width()])
	}
}

func filler(w *row.Writer, t *row.Type, values arrow.Array, start, end int64) func(row.Frame) {
	return func(elements row.Frame) {
		for k := range int(end - start) {
			put(w, elements, k, t, values, int(start)+k)
		}
	}
}
