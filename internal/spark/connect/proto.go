package connect

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is an encoded protocol buffer. Field numbers are those of Spark's
// spark/connect/*.proto; comments give the names.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// nest wraps a value in messages of one field each, the outermost first.
func nest(value []byte, path ...protowire.Number) message {
	for i := len(path) - 1; i >= 0; i-- {
		value = message{}.bytes(path[i], value)
	}
	return value
}

// fields is a decoded message: every occurrence of each field.
type fields map[protowire.Number][]value

type value struct {
	number int64
	bytes  []byte
}

var errMalformed = errors.New("the server's answer is not a Spark Connect message")

func (m message) fields() (fields, error) {
	found := fields{}
	for len(m) > 0 {
		field, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return nil, errMalformed
		}
		_, _, tag := protowire.ConsumeTag(m)
		var v value
		switch kind {
		case protowire.VarintType:
			number, _ := protowire.ConsumeVarint(m[tag:])
			v.number = int64(number)
		case protowire.BytesType:
			v.bytes, _ = protowire.ConsumeBytes(m[tag:])
		}
		found[field], m = append(found[field], v), m[length:]
	}
	return found, nil
}

// one returns a field that is not repeated, or its zero value.
func (f fields) one(field protowire.Number) value {
	if values := f[field]; len(values) > 0 {
		return values[len(values)-1]
	}
	return value{}
}

func (v value) fields() (fields, error) { return message(v.bytes).fields() }

// rawCodec has gRPC carry messages that are already encoded.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) ([]byte, error) { return v.(message), nil }

func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*message) = data
	return nil
}
