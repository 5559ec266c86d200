package untuned

import "github.com/volley-hpc/volley"

// crc32c is the checksum of each sector of a disk, from the table of Castagnoli's polynomial.
//
//volley:kernel
func crc32c(it volley.Item, size int, table []uint32, data []byte, checksums []uint32) {
	crc := ^uint32(0)
	for _, b := range data[it.X*size : (it.X+1)*size] {
		crc = table[byte(crc)^b] ^ crc>>8
	}
	checksums[it.X] = ^crc
}
