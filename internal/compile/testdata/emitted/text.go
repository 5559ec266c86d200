package emitted

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/volley-hpc/volley"
)

// Text and bits.

// fast lacks check|if
// fast has load .* safe
// avx512 has VPSADBW
//
//volley:kernel reduce=sum
func words(it volley.Item, text []byte) int {
	if text[it.X] > ' ' && (it.X == 0 || text[it.X-1] <= ' ') {
		return 1
	}
	return 0
}

// avx512 has VPTERNLOGD
// avx512 lacks VPMULLQ
//
//volley:kernel
func mix(it volley.Item, key uint32, x []uint32) {
	p := uint64(x[it.X]) * 0xd2511f53
	x[it.X] = uint32(p>>32) ^ uint32(p) ^ key
}

// avx2 lacks VDIVP
// avx512 has VPROLD
// avx512vnni has VPOPCNTD
//
//volley:kernel
func shard(it volley.Item, shards uint32, keys, out []uint32) {
	out[it.X] = (bits.RotateLeft32(keys[it.X], 5) + uint32(bits.OnesCount32(keys[it.X]))) % shards
}

// avx2 has VPSHUFB
// avx2 lacks VPSLLD
//
//volley:kernel
func bigEndian(it volley.Item, dst []uint32, src []byte) {
	dst[it.X] = binary.BigEndian.Uint32(src[4*it.X:])
}

// avx2 has BSWAPQ
//
//volley:kernel
func checksum(it volley.Item, starts []int, text []byte, sums []uint64) {
	var sum uint64
	for at, end := starts[it.X], starts[it.X+1]; at < end; at += 8 {
		sum = sum*31 + binary.BigEndian.Uint64(text[at:])
	}
	sums[it.X] = sum
}

// fast lacks check
// avx2 has VBROADCASTI128
//
//volley:kernel
func nibbles(it volley.Item, packed, out []byte) {
	out[it.X] = packed[it.X/2] >> (4 * (it.X % 2)) & 15
}

// avx512 has VINSERT[IF]32X4
// avx512 has PREFETCH
//
//volley:kernel
func hashString(it volley.Item, offsets []int32, text []byte, out []uint32) {
	hash := uint32(2166136261)
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		hash = (hash ^ uint32(c)) * 16777619
	}
	out[it.X] = hash
}

// avx512 has VPTERNLOGD
// avx512 lacks VPAND
//
//volley:kernel
func majority(it volley.Item, a, b, c, out []uint32) {
	x, y, z := a[it.X], b[it.X], c[it.X]
	out[it.X] = x&y ^ x&z ^ y&z
}

// avx512 has VPSHUFB
// avx512 lacks VPSRLD
//
//volley:kernel
func putBigEndian(it volley.Item, in []uint32, out []byte) {
	binary.BigEndian.PutUint32(out[4*it.X:], in[it.X]*7)
}

// optimised lacks (?s)loop.*check.*check
//
//volley:kernel
func xorWords(it volley.Item, offsets []int, text []byte, out []uint32) {
	var sum uint32
	for b := text[offsets[it.X]:]; len(b) >= 8; b = b[8:] {
		sum ^= binary.LittleEndian.Uint32(b) + binary.LittleEndian.Uint32(b[4:])
	}
	out[it.X] = sum
}

// avx512 has gang 1x1
//
//volley:kernel
func decodes(it volley.Item, offsets []int32, text []byte, valid []bool) {
	valid[it.X] = utf8.Valid(text[offsets[it.X]:offsets[it.X+1]])
}

// avx512 has VPTESTMD
// avx512 lacks VPSRLD
//
//volley:kernel
func bitTest(it volley.Item, flags []uint32, in, out []float32) {
	v := in[it.X]
	if flags[it.X]>>9&1 == 1 {
		v = -v
	}
	out[it.X] = v
}

// avx512 has gang 64x1
//
//volley:kernel
func bitPlanes(it volley.Item, n int, samples []uint16, planes []byte) {
	for bit := range 16 {
		var b byte
		for k := range 4 {
			b |= byte(samples[4*it.X+k]>>bit&1) << k
		}
		planes[bit*n+it.X] = b
	}
}

// avx512 has gang 1x1
//
//volley:kernel
func keepLetters(it volley.Item, offsets []int32, text, out []byte) {
	n := offsets[it.X]
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		if c >= 'a' && c <= 'z' {
			out[n] = c
			n++
		}
	}
}

// avx512 has gang 1x1
// avx512 has KMOVD K\d, [A-JL-Z]\w+
//
//volley:kernel
func signBits(it volley.Item, in []float32, out []uint64) {
	var bits uint64
	for i, v := range in[it.X*64:][:64] {
		if v > 0 {
			bits |= 1 << i
		}
	}
	out[it.X] = bits
}

// avx512 has gang 64x1
//
//volley:kernel
func bitForEachItem(it volley.Item, in []float32, out []uint64) {
	if in[it.X] > 0 {
		out[it.X/64] |= 1 << (it.X % 64)
	}
}

// avx2 has gang 1x1
// avx2 has VPMOVMSKB
//
//volley:kernel
func commonPrefix(it volley.Item, n int, a, b []byte, out []int) {
	x, y, i := a[it.X*n:][:n], b[it.X*n:][:n], 0
	for i < n && x[i] == y[i] {
		i++
	}
	out[it.X] = i
}

// fast lacks loop
//
//volley:kernel
func roundsBySwitch(it volley.Item, words [][4]uint32, out []uint32) {
	a, b := words[it.X][0], words[it.X][1]
	for i := range 64 {
		var f uint32
		var g int
		switch i / 16 {
		case 0:
			f, g = a&b|^a&7, i
		case 1:
			f, g = b&a|^b&9, 5*i+1
		case 2:
			f, g = a^b^11, 3*i+5
		default:
			f, g = a^(b|13), 7*i
		}
		a, b = b, b+bits.RotateLeft32(a+f+words[it.X][g%4], g%32)
	}
	out[it.X] = b
}

// avx512vnni has VPERMT2B|VPERMB
// avx512vnni lacks VPCMPUB
//
//volley:kernel
func letterValues(it volley.Item, text []byte, values []int8) {
	value := -1
	switch c := text[it.X]; {
	case 'A' <= c && c <= 'Z':
		value = int(c - 'A')
	case 'a' <= c && c <= 'z':
		value = int(c-'a') + 26
	case '0' <= c && c <= '9':
		value = int(c-'0') + 52
	}
	values[it.X] = int8(value)
}

// avx512 has gang 64x1
// avx512 has VPSLLW
//
//volley:kernel
func packTwoBits(it volley.Item, codes []byte, words []uint32) {
	var word uint32
	for _, c := range codes[16*it.X : 16*it.X+16] {
		word = word<<2 | uint32(c&3)
	}
	words[it.X] = word
}

// avx512 has VPSHUFB
//
//volley:kernel
func fiveBytes(it volley.Item, records []byte, out []uint16) {
	r := records[5*it.X : 5*it.X+5]
	out[it.X] = uint16(r[0]) + uint16(r[1]) + uint16(r[2]) + uint16(r[3]) + uint16(r[4])
}

// wide has within \w+ 0 1072693248
// avx512 has VMOVUPS 448\(([A-Z]{2}|R[89]|R1[0-3])\)
//
//volley:kernel
func rotatedSum(it volley.Item, offsets []int32, text []byte, sums []int32) {
	word, sum := text[offsets[it.X]:offsets[it.X+1]], int32(0)
	for i := range word {
		sum = 31*sum + int32(word[(i+4)%len(word)])
	}
	sums[it.X] = sum
}

// avx512 has rivals 1
// avx512 has PREFETCHT1 2048\(\w+\)\(\w+\*1\)
//
//volley:kernel
func taggedField(it volley.Item, offsets []int32, frames []byte, out []uint8) {
	frame := frames[offsets[it.X]:offsets[it.X+1]]
	for range 4 {
		if len(frame) < 2 || frame[0] == 0 {
			return
		}
		out[it.X], frame = frame[1], frame[min(int(frame[0]), len(frame)):]
	}
}

// optimised lacks (?s)loop.*loop|load buf[3-9]
// fast lacks (?s)check.*check.*check
//
//volley:kernel
func methodOf(it volley.Item, starts []int32, text []byte, isGet []bool) {
	method, _, _ := bytes.Cut(text[starts[it.X]:starts[it.X+1]], []byte(" "))
	isGet[it.X] = string(method) == "GET"
}
