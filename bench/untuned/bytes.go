package untuned

import "github.com/volley-hpc/volley"

// bloom looks up each key in a Bloom filter, whose size in bits is a power of two.
//
//volley:kernel
func bloom(it volley.Item, size, probes int, filter, keys []uint64, found []bool) {
	h1, h2 := hashes(keys[it.X])
	for i := range probes {
		bit := (h1 + uint32(i)*h2) & uint32(size-1)
		if filter[bit/64]&(1<<(bit%64)) == 0 {
			found[it.X] = false
			return
		}
	}
	found[it.X] = true
}

// hashes are the halves of MurmurHash3's 64-bit finaliser.
func hashes(key uint64) (h1, h2 uint32) {
	key = (key ^ key>>33) * 0xFF51AFD7ED558CCD
	key = (key ^ key>>33) * 0xC4CEB9FE1A85EC53
	key ^= key >> 33
	return uint32(key), uint32(key >> 32)
}

// decimals parses a column of well-formed numbers such as -12.75, which is stored as Arrow does.
//
//volley:kernel
func decimals(it volley.Item, offsets []int32, text []byte, values []float64) {
	value, divisor := 0.0, 1.0
	fraction := false
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		switch c {
		case '-':
			divisor = -1
		case '.':
			fraction = true
		default:
			value = value*10 + float64(c-'0')
			if fraction {
				divisor *= 10
			}
		}
	}
	values[it.X] = value / divisor
}

type point struct{ X, Y, Z float32 }

// morton packs each point of the unit cube into 30 interleaved bits, so that near points sort together.
//
//volley:kernel
func morton(it volley.Item, points []point, codes []uint32) {
	p := points[it.X]
	codes[it.X] = spread(p.X)<<2 | spread(p.Y)<<1 | spread(p.Z)
}

// spread gives ten bits of a coordinate, with two zeros between each and the next.
func spread(coordinate float32) uint32 {
	v := uint32(min(max(coordinate*1024, 0), 1023))
	v = (v | v<<16) & 0x030000FF
	v = (v | v<<8) & 0x0300F00F
	v = (v | v<<4) & 0x030C30C3
	return (v | v<<2) & 0x09249249
}

// zigzag codes the steps between timestamps so that small ones, of either sign, have few bits.
//
//volley:kernel
func zigzag(it volley.Item, times []int64, codes []uint32) {
	step := times[it.X+1] - times[it.X]
	codes[it.X] = uint32(step<<1 ^ step>>63)
}
