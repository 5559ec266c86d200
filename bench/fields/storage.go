package fields

import "github.com/volley-hpc/volley"

// raid6 computes the two parities of shards that lie one after another: P by exclusive or, and Q by Horner's rule in GF(256).
//
//volley:kernel
func raid6(it volley.Item, shards, size int, data, parityP, parityQ []byte) {
	var p, q byte
	for s := shards - 1; s >= 0; s-- {
		b := data[s*size+it.X]
		p ^= b
		q = double(q) ^ b
	}
	parityP[it.X], parityQ[it.X] = p, q
}

func double(b byte) byte {
	if b&0x80 != 0 {
		return b<<1 ^ 0x1d
	}
	return b << 1
}
