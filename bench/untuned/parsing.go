package untuned

import "github.com/volley-hpc/volley"

// urlDecode unescapes each query value of a column, to the same offset of the output. A malformed escape stays as it is.
//
//volley:kernel
func urlDecode(it volley.Item, offsets []int32, text, decoded []byte, lengths []int32) {
	start, end := offsets[it.X], offsets[it.X+1]
	in, out := text[start:end], decoded[start:end]
	n := 0
	for i := 0; i < len(in); i++ {
		c := in[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(in) {
			if high, low := hexDigit(in[i+1]), hexDigit(in[i+2]); high >= 0 && low >= 0 {
				c = byte(high<<4 | low)
				i += 2
			}
		}
		out[n] = c
		n++
	}
	lengths[it.X] = int32(n)
}

func hexDigit(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'f':
		return int(c-'a') + 10
	case 'A' <= c && c <= 'F':
		return int(c-'A') + 10
	}
	return -1
}
