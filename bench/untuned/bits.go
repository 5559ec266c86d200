package untuned

import "github.com/volley-hpc/volley"

const blockLength = 128

// streamVByte decodes each block of integers from Stream VByte: two bits of control give each one's length, of 1 to 4 bytes.
//
//volley:kernel
func streamVByte(it volley.Item, offsets []int32, controls, data []byte, values []uint32) {
	at := int(offsets[it.X])
	for i := it.X * blockLength; i < (it.X+1)*blockLength; i++ {
		length := int(controls[i/4]>>(i%4*2)&3) + 1
		var value uint32
		for k := range length {
			value |= uint32(data[at+k]) << (8 * k)
		}
		values[i] = value
		at += length
	}
}
