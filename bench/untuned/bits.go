package untuned

import "github.com/volley-hpc/volley"

// nucleotides packs each 32 bases of a genome into a word, two bits to each. An unknown base counts as A.
//
//volley:kernel
func nucleotides(it volley.Item, bases []byte, packed []uint64) {
	var word uint64
	for i, base := range bases[it.X*32 : (it.X+1)*32] {
		var code uint64
		switch base {
		case 'C', 'c':
			code = 1
		case 'G', 'g':
			code = 2
		case 'T', 't':
			code = 3
		}
		word |= code << (2 * i)
	}
	packed[it.X] = word
}
