package untuned

import "github.com/volley-hpc/volley"

const samplesPerBlock = 192

// A bitReader takes the highest bit of each byte first.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) bit() uint32 {
	b := r.data[r.at/8] >> (7 - r.at%8) & 1
	r.at++
	return uint32(b)
}

func (r *bitReader) bits(n int) uint32 {
	var v uint32
	for range n {
		v = v<<1 | r.bit()
	}
	return v
}

// rice decodes each block of lossless sound, as FLAC does. The step between two samples is folded to be positive,
// and has its high part in unary, and then as many low bits as the block's width.
//
//volley:kernel
func rice(it volley.Item, offsets []int32, widths []uint8, data []byte, samples []int32) {
	r := bitReader{data: data[offsets[it.X]:offsets[it.X+1]]}
	width := int(widths[it.X])
	var sample int32
	for i := range samplesPerBlock {
		var high uint32
		for r.bit() == 0 {
			high++
		}
		folded := high<<width | r.bits(width)
		sample += int32(folded>>1) ^ -int32(folded&1)
		samples[it.X*samplesPerBlock+i] = sample
	}
}
