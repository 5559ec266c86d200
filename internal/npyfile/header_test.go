package npyfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

// file returns a version 1 file with a dictionary and so many bytes of data.
func file(text string, data int) []byte {
	header := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	return append(append(header, text...), make([]byte, data)...)
}

func described(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

var badFiles = map[string][]byte{
	"is empty":                    nil,
	"zip archive":                 []byte("PK\x03\x04 and more"),
	"not a .npy file":             []byte("1,2,3\n4,5,6\n7,8,9\n"),
	"truncated within its header": []byte(magic + "\x02\x00\xff\xff\xff\xff{"),
	"version is 4.0":              []byte(magic + "\x04\x00\x00\x00\x00\x00"),
	"claims 24 bytes of float32":  file(described("'<f4'", "(2, 3)"), 23),
	"more than the file":          file(described("'<f8'", "(2000000000, 2000000000, 2000000000)"), 8),
	"an axis longer":              file(described("'<f8'", "(99999999999999999999,)"), 8),
	"the length of an axis":       file(described("'<f8'", "(-1,)"), 8),
	"more than 64 axes":           file(described("'<f8'", "("+strings.Repeat("1,", 65)+")"), 8),
	"long double":                 file(described("'<f16'", "(1,)"), 16),
	"not a number":                file(described("'|O'", "(1,)"), 8),
	"records":                     file(described("[('a', '<f4')]", "(1,)"), 4),
	"lacks one of":                file("{'descr': '<f4', 'shape': ()}", 4),
	"unknown key":                 file("{'order': 1}", 4),
	"in place of the end":         file(described("'<f4'", "()")+"x", 4),
}

func TestBadHeadersSayWhatIsWrong(t *testing.T) {
	for want, contents := range badFiles {
		if _, err := ReadHeader(bytes.NewReader(contents), int64(len(contents))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestHeadersOfOtherWritersAreRead(t *testing.T) {
	contents := file(`{"shape":(2L,3L),"fortran_order":True,"descr":">i2"}`+"\r\n", 12)
	h, err := ReadHeader(bytes.NewReader(contents), int64(len(contents)))
	if err != nil || h.Type != (Type{'i', 2}) || !h.BigEndian || !h.Fortran || !slices.Equal(h.Shape, []int{2, 3}) {
		t.Errorf("got %+v, %v", h, err)
	}
}

// FuzzReadHeader checks that what is accepted fits its file, and survives being written again.
func FuzzReadHeader(f *testing.F) {
	f.Add(append(Encode(Type{'c', 8}, []int{2, 1}), make([]byte, 16)...))
	for _, contents := range badFiles {
		f.Add(contents)
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		h, err := ReadHeader(bytes.NewReader(contents), int64(len(contents)))
		if err != nil {
			return
		}
		count, _ := Count(h.Shape)
		again := append(Encode(h.Type, h.Shape), contents[h.Data:][:count*h.Type.Size]...)
		if g, err := ReadHeader(bytes.NewReader(again), int64(len(again))); err != nil || g.Type != h.Type || !slices.Equal(g.Shape, h.Shape) {
			t.Errorf("%+v came back as %+v, %v", h, g, err)
		}
	})
}
