package untuned

import "github.com/volley-hpc/volley"

// raw10 unpacks a camera's MIPI RAW10 pixels. Four bytes hold the high bits of four pixels, and a fifth holds the two low bits of each.
//
//volley:kernel
func raw10(it volley.Item, packed []byte, pixels []uint16) {
	group := packed[5*it.X : 5*it.X+5]
	for k := range 4 {
		pixels[4*it.X+k] = uint16(group[k])<<2 | uint16(group[4]>>(2*k)&3)
	}
}
