package untuned

import (
	"bytes"

	"github.com/volley-hpc/volley"
)

// An order's Price is in cents.
type order struct{ Sequence, Side, Quantity, Price int32 }

// fix takes an order from each well-formed message of the FIX protocol, whose fields are tag=value and end in a byte of 1.
// A price has two decimals. A field that is absent gives 0.
//
//volley:kernel
func fix(it volley.Item, offsets []int32, messages []byte, orders []order) {
	var o order
	rest := messages[offsets[it.X]:offsets[it.X+1]]
	for len(rest) > 0 {
		var field []byte
		field, rest, _ = bytes.Cut(rest, []byte{1})
		tag, value, _ := bytes.Cut(field, []byte{'='})
		switch string(tag) {
		case "34":
			o.Sequence = number(value)
		case "38":
			o.Quantity = number(value)
		case "44":
			o.Price = number(value)
		case "54":
			o.Side = number(value)
		}
	}
	orders[it.X] = o
}

// number ignores a decimal point.
func number(text []byte) int32 {
	var n int32
	for _, c := range text {
		if c != '.' {
			n = 10*n + int32(c-'0')
		}
	}
	return n
}
