package untuned

import "github.com/volley-hpc/volley"

// levelCodes are BC4's codes for its eight levels, darkest first.
var levelCodes = [8]uint8{1, 7, 6, 5, 4, 3, 2, 0}

// bc4 packs each 4 by 4 pixels of a texture into a word: the greatest, the least, and three bits for each pixel.
//
//volley:kernel
func bc4(it volley.Item, width int, plane []uint8, blocks []uint64) {
	var pixels [16]int
	least, greatest := 255, 0
	for i := range pixels {
		pixels[i] = int(plane[(4*it.Y+i/4)*width+4*it.X+i%4])
		least, greatest = min(least, pixels[i]), max(greatest, pixels[i])
	}
	span := max(greatest-least, 1)
	block := uint64(greatest) | uint64(least)<<8
	for i, v := range pixels {
		level := ((v-least)*7 + span/2) / span
		block |= uint64(levelCodes[level]) << (16 + 3*i)
	}
	blocks[it.Y*(width/4)+it.X] = block
}
