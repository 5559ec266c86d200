// seed 9137, axes 1, portable true

package main

import "github.com/volley-hpc/volley"

// The result is the same for every byte, so its table has one entry.
//
//volley:kernel
func sample(it volley.Item, inInt8, outInt8 []int8) {
	v := int8(7)
	if d := digit(uint8(inInt8[it.X]) & 127); d == 0 {
		v += int8(d)
	}
	outInt8[it.X] = v
}

func digit(c uint8) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'z':
		return int(c-'a') + 10
	case c == '+' || c == 1:
		return 62
	}
	return -1
}
