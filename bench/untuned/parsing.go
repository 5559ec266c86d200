package untuned

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/volley-hpc/volley"
)

// toUTF16 converts each string of a column from UTF-8, to the same offset of the output, and counts its units.
// A malformed byte gives U+FFFD.
//
//volley:kernel
func toUTF16(it volley.Item, offsets []int32, text []byte, units []uint16, lengths []int32) {
	s := text[offsets[it.X]:offsets[it.X+1]]
	out := units[offsets[it.X]:offsets[it.X+1]]
	n := 0
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		s = s[size:]
		if r < 0x10000 {
			out[n] = uint16(r)
			n++
		} else {
			high, low := utf16.EncodeRune(r)
			out[n], out[n+1] = uint16(high), uint16(low)
			n += 2
		}
	}
	lengths[it.X] = int32(n)
}
