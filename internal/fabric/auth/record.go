package auth

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// The records of TLS 1.3, from RFC 8446, 5.2. Those of crypto/tls allocate as they are read, and cannot resume a write.
const (
	recordHeader = 5
	maxContent   = 16 << 10
	maxSealed    = maxContent + 256

	typeAlert, typeHandshake, typeData = 21, 22, 23

	keyUpdate   = "\x18\x00\x00\x01\x00" // that asks for none in return
	closeNotify = "\x01\x00"
)

// Batch is how many bytes to seal or open at a time, so that they stay in the cache.
const Batch = 128 << 10

// recordsPerKey is well within the limit for AES-GCM, which is 2^24.5.
const recordsPerKey = 1 << 23

// A sealer makes records.
type sealer struct {
	keys   trafficKeys
	perKey uint64
}

// seal appends records that hold first and then second.
func (s *sealer) seal(out, first, second []byte) ([]byte, error) {
	for len(first)+len(second) > 0 {
		if s.keys.records >= s.perKey {
			out = s.record(out, typeHandshake, []byte(keyUpdate), nil)
			if err := s.keys.update(); err != nil {
				return out, err
			}
		}
		i := min(len(first), maxContent)
		j := min(len(second), maxContent-i)
		out, first, second = s.record(out, typeData, first[:i], second[:j]), first[i:], second[j:]
	}
	return out, nil
}

func (s *sealer) record(out []byte, kind byte, first, second []byte) []byte {
	size := len(first) + len(second) + 1 + s.keys.aead.Overhead()
	out = append(slices.Grow(out, recordHeader+size), typeData, 3, 3, byte(size>>8), byte(size))
	body := len(out)
	out = append(append(append(out, first...), second...), kind)
	return s.keys.aead.Seal(out[:body], s.keys.nextNonce(), out[body:], out[body-recordHeader:body])
}

var errBadRecord = errors.New("tls: a record is malformed, or was altered on its way")

// An opener reads records.
type opener struct {
	keys    trafficKeys
	buffer  []byte
	sealed  []byte // within buffer: what has yet to be opened
	content []byte // within buffer: what is open, and has yet to be read
	err     error  // ends the session
}

// read returns what the records from a stream hold. It returns 0 only when the stream has; if that was a
// timeout, or no error, the session can go on.
func (o *opener) read(stream io.Reader, p []byte) (total int, err error) {
	for total < len(p) {
		switch {
		case len(o.content) > 0:
			n := copy(p[total:], o.content)
			total, o.content = total+n, o.content[n:]
		case o.err == nil && o.hasRecord():
			total += o.open(p[total:])
		case total > 0:
			return total, nil
		case o.err != nil:
			return 0, o.err
		default:
			if n, err := o.fill(stream); n == 0 {
				return 0, err
			}
		}
	}
	return total, nil
}

// recordSize returns the size of the record whose header is at the start of b.
func recordSize(b []byte) int { return recordHeader + int(binary.BigEndian.Uint16(b[3:])) }

// hasRecord reports whether enough has come to open a record, or to refuse it.
func (o *opener) hasRecord() bool {
	if len(o.sealed) < recordHeader {
		return false
	}
	size := recordSize(o.sealed)
	return size <= len(o.sealed) || size > recordHeader+maxSealed
}

// fill reads on, behind part of a record. A lane with only short messages keeps a short buffer.
func (o *opener) fill(stream io.Reader) (int, error) {
	const short = 4 << 10
	if o.buffer == nil {
		o.buffer = make([]byte, short)
	} else if len(o.buffer) == short && cap(o.sealed) == len(o.sealed) {
		o.buffer = make([]byte, Batch+maxSealed)
	}
	kept := copy(o.buffer, o.sealed)
	n, err := stream.Read(o.buffer[kept:])
	if o.sealed = o.buffer[:kept+n]; kept > 0 && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// open takes one record. Data go straight to p if they fit, and then it returns their length. It may use all of p as scratch space.
func (o *opener) open(p []byte) int {
	size := recordSize(o.sealed)
	if size > recordHeader+maxSealed {
		o.err = errBadRecord
		return 0
	}
	header, body := o.sealed[:recordHeader], o.sealed[recordHeader:size]
	o.sealed = o.sealed[size:]
	into, fits := body, len(body)-o.keys.aead.Overhead() <= len(p)
	if fits {
		into = p
	}
	inner, err := o.keys.aead.Open(into[:0], o.keys.nextNonce(), body, header)
	tooLong := len(inner) > maxContent+1
	if inner = bytes.TrimRight(inner, "\x00"); err != nil || tooLong || len(inner) == 0 {
		o.err = errBadRecord
		return 0
	}
	switch content, kind := inner[:len(inner)-1], inner[len(inner)-1]; {
	case kind == typeData && fits:
		return len(content)
	case kind == typeData:
		o.content = content
	case kind == typeHandshake && string(content) == keyUpdate:
		o.err = o.keys.update()
	case kind == typeAlert && string(content) == closeNotify:
		o.err = io.EOF
	default:
		o.err = errors.New("tls: the other end has refused the connection")
	}
	return 0
}
