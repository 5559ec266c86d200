package fields

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

// shard sends each key to one of a number of shards, by SplitMix64's mixer.
//
//volley:kernel
func shard(it volley.Item, shards int, keys []uint64, out []uint32) {
	h := keys[it.X] + 0x9E3779B97F4A7C15
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	out[it.X] = uint32(h^h>>31) % uint32(shards)
}

// fnv is the FNV-1a hash of each string of a column, which is stored as Arrow does.
//
//volley:kernel
func fnv(it volley.Item, offsets []int32, text []byte, hashes []uint32) {
	h := uint32(2166136261)
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		h = (h ^ uint32(c)) * 16777619
	}
	hashes[it.X] = h
}

// digits parses fields of eight decimal digits. A field that holds anything else gives -1.
//
//volley:kernel
func digits(it volley.Item, text []byte, values []int32) {
	const width = 8
	var value int32
	for _, c := range text[it.X*width : (it.X+1)*width] {
		if c < '0' || c > '9' {
			value = -1
			break
		}
		value = value*10 + int32(c-'0')
	}
	values[it.X] = value
}

// base64 encodes each three bytes as four letters.
//
//volley:kernel
func base64(it volley.Item, src, dst []byte) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	i, o := 3*it.X, 4*it.X
	v := uint32(src[i])<<16 | uint32(src[i+1])<<8 | uint32(src[i+2])
	dst[o] = alphabet[v>>18&63]
	dst[o+1] = alphabet[v>>12&63]
	dst[o+2] = alphabet[v>>6&63]
	dst[o+3] = alphabet[v&63]
}

// unpack reads integers of the given width in bits, packed end to end as in Parquet. A spare word follows the last.
//
//volley:kernel
func unpack(it volley.Item, width int, packed, values []uint32) {
	bit := it.X * width
	pair := uint64(packed[bit/32]) | uint64(packed[bit/32+1])<<32
	values[it.X] = uint32(pair>>(bit%32)) & (1<<width - 1)
}

// murmur is MurmurHash3 of each record of four words.
//
//volley:kernel
func murmur(it volley.Item, records [][4]uint32, hashes []uint32) {
	var h uint32
	for _, k := range records[it.X] {
		h ^= bits.RotateLeft32(k*0xCC9E2D51, 15) * 0x1B873593
		h = bits.RotateLeft32(h, 13)*5 + 0xE6546B64
	}
	h ^= 16
	h = (h ^ h>>16) * 0x85EBCA6B
	h = (h ^ h>>13) * 0xC2B2AE35
	hashes[it.X] = h ^ h>>16
}

// unhex decodes pairs of hexadecimal digits. What is no digit counts as 0.
//
//volley:kernel
func unhex(it volley.Item, text, out []byte) {
	out[it.X] = nibble(text[2*it.X])<<4 | nibble(text[2*it.X+1])
}

func nibble(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= c && c <= 'f':
		return c - 'a' + 10
	case 'A' <= c && c <= 'F':
		return c - 'A' + 10
	}
	return 0
}

// bitmap sets a bit for each value of a column that is below a limit.
//
//volley:kernel
func bitmap(it volley.Item, limit float32, values []float32, out []uint8) {
	var set uint8
	for bit := range 8 {
		if values[8*it.X+bit] < limit {
			set |= 1 << bit
		}
	}
	out[it.X] = set
}
