package untuned

import "github.com/volley-hpc/volley"

// unbase64 decodes each four letters into three bytes. A group with anything else in it gives zeros, and is counted.
//
//volley:kernel reduce=sum
func unbase64(it volley.Item, text, data []byte) int {
	group, malformed := 0, 0
	for _, c := range text[4*it.X : 4*it.X+4] {
		value := sextet(c)
		if value < 0 {
			group, malformed = 0, 1
			break
		}
		group = group<<6 | value
	}
	data[3*it.X], data[3*it.X+1], data[3*it.X+2] = byte(group>>16), byte(group>>8), byte(group)
	return malformed
}

func sextet(c byte) int {
	switch {
	case 'A' <= c && c <= 'Z':
		return int(c - 'A')
	case 'a' <= c && c <= 'z':
		return int(c-'a') + 26
	case '0' <= c && c <= '9':
		return int(c-'0') + 52
	case c == '+':
		return 62
	case c == '/':
		return 63
	}
	return -1
}
