// Package npyfile reads and writes parts of files in NumPy's .npy format.
//
// Offsets count the bytes of an array as Volley holds it: in C order, and in this
// machine's byte order.
package npyfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	magic = "\x93NUMPY"
	// MaxAxes is NumPy's own limit.
	MaxAxes = 64
	// maxText is far above what 64 axes and any padding in use need.
	maxText   = 1 << 20
	alignment = 64
)

// A Type is a type of element. Its Kind is NumPy's letter: b, i, u, f or c.
type Type struct {
	Kind byte
	Size int
}

var sizes = map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8}, 'c': {8, 16}}

// String returns the name that both Go and NumPy use.
func (t Type) String() string {
	if t.Kind == 'b' {
		return "bool"
	}
	return fmt.Sprint(map[byte]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}[t.Kind], 8*t.Size)
}

// A Header describes the array in a file.
type Header struct {
	Type               Type
	BigEndian, Fortran bool
	Shape              []int
	Data               int64 // where the elements start
}

var bigEndianHost = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Count returns the number of elements in a shape, unless an axis is negative or the product overflows.
func Count(shape []int) (count int, ok bool) {
	if slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		return 0, false
	}
	if slices.Contains(shape, 0) {
		return 0, true
	}
	count = 1
	for _, n := range shape {
		if count > math.MaxInt/n {
			return 0, false
		}
		count *= n
	}
	return count, true
}

// ReadHeader reads the header of a file of the given size, and checks that the
// file holds all that it claims.
func ReadHeader(r io.ReaderAt, size int64) (*Header, error) {
	text, end, err := readText(r, size)
	if err != nil {
		return nil, err
	}
	h, err := parse(text)
	if err != nil {
		return nil, err
	}
	h.Data = end
	count, ok := Count(h.Shape)
	if !ok || count > math.MaxInt/h.Type.Size {
		return nil, fmt.Errorf("the header claims a shape of %v, which is more than the file or any memory holds", h.Shape)
	}
	if claimed := int64(count * h.Type.Size); claimed > size-end {
		return nil, fmt.Errorf("the file is truncated: its header claims %d bytes of %v in a shape of %v, and it holds %d",
			claimed, h.Type, h.Shape, size-end)
	}
	return h, nil
}

var errShortHeader = errors.New("the file is truncated within its header")

// readText returns the dictionary of a header, and where it ends.
func readText(r io.ReaderAt, size int64) (text string, end int64, err error) {
	start := make([]byte, min(size, int64(len(magic))+6))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), start); err != nil {
		return "", 0, err
	}
	switch {
	case size == 0:
		return "", 0, errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return "", 0, errors.New("it is a zip archive, as .npz files are; unzip it to get .npy files")
	case !bytes.HasPrefix(start, []byte(magic)) && !strings.HasPrefix(magic, string(start)):
		return "", 0, errors.New("it is not a .npy file: it does not begin with NumPy's magic string")
	case len(start) < len(magic)+6:
		return "", 0, errShortHeader
	}
	var at, length int64
	switch version := start[len(magic):]; {
	case version[0] == 1 && version[1] == 0:
		at, length = 10, int64(binary.LittleEndian.Uint16(start[8:]))
	case (version[0] == 2 || version[0] == 3) && version[1] == 0:
		at, length = 12, int64(binary.LittleEndian.Uint32(start[8:]))
	default:
		return "", 0, fmt.Errorf("the format's version is %d.%d; only 1.0, 2.0 and 3.0 are known", version[0], version[1])
	}
	if at+length > size {
		return "", 0, errShortHeader
	}
	if length > maxText {
		return "", 0, fmt.Errorf("the header has %d bytes; the limit is %d", length, maxText)
	}
	raw := make([]byte, length)
	_, err = io.ReadFull(io.NewSectionReader(r, at, length), raw)
	return string(raw), at + length, err
}

// setType takes a type such as "<f4".
func (h *Header) setType(description string) error {
	rest := description
	h.BigEndian = bigEndianHost
	if rest != "" && strings.Contains("<>=|", rest[:1]) {
		h.BigEndian, rest = rest[0] == '>' || rest[0] != '<' && bigEndianHost, rest[1:]
	}
	if rest != "" {
		h.Type.Kind = rest[0]
		h.Type.Size, _ = strconv.Atoi(rest[1:]) // nonsense gives a size that no type has
	}
	switch t := h.Type; {
	case slices.Contains(sizes[t.Kind], t.Size):
		return nil
	case t == Type{'f', 12}, t == Type{'f', 16}, t == Type{'c', 24}, t == Type{'c', 32}:
		return fmt.Errorf("its elements are long double (%s), which Go lacks; save it with astype(numpy.float64) or astype(numpy.complex128)", description)
	}
	return fmt.Errorf("its elements are of type %.40q, which is not a number or a bool", description)
}

// Encode returns the header of a file in C order and this machine's byte order,
// as NumPy would write it. The shape has at most MaxAxes.
func Encode(t Type, shape []int) []byte {
	order := '<'
	if t.Size == 1 {
		order = '|'
	} else if bigEndianHost {
		order = '>'
	}
	axes := make([]string, len(shape))
	for i, n := range shape {
		axes[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(axes, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, t.Kind, t.Size, tuple)
	if len(shape) > 0 {
		const growth = 21 // digits that NumPy leaves for the first axis, so that a file can be appended to
		text += strings.Repeat(" ", growth-len(axes[0]))
	}
	text += strings.Repeat(" ", alignment-(len(magic)+4+len(text)+1)%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}
