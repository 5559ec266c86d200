package fields

import (
	"encoding/binary"
	"math"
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

// merkle makes one level of a Merkle tree. Each parent is the SHA-256 of its two children.
//
//volley:kernel
func merkle(it volley.Item, children, parents []byte) {
	state := [8]uint32{0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19}
	var block [16]uint32
	for i := range block {
		block[i] = binary.BigEndian.Uint32(children[64*it.X+4*i:])
	}
	compress(&state, block)
	compress(&state, [16]uint32{0: 1 << 31, 15: 512}) // the padding
	for i, word := range state {
		binary.BigEndian.PutUint32(parents[32*it.X+4*i:], word)
	}
}

// compress adds one block to the state of SHA-256.
func compress(state *[8]uint32, block [16]uint32) {
	var w [64]uint32
	copy(w[:], block[:])
	for i := 16; i < 64; i++ {
		s0 := rotateRight(w[i-15], 7) ^ rotateRight(w[i-15], 18) ^ w[i-15]>>3
		s1 := rotateRight(w[i-2], 17) ^ rotateRight(w[i-2], 19) ^ w[i-2]>>10
		w[i] = w[i-16] + s0 + w[i-7] + s1
	}
	a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
	for i := range 64 {
		t1 := h + (rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25)) + (e&f ^ ^e&g) + roundConstants[i] + w[i]
		t2 := (rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22)) + (a&b ^ a&c ^ b&c)
		a, b, c, d, e, f, g, h = t1+t2, a, b, c, d+t1, e, f, g
	}
	for i, word := range [8]uint32{a, b, c, d, e, f, g, h} {
		state[i] += word
	}
}

func rotateRight(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }

var roundConstants = [64]uint32{
	0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
	0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
	0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
	0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
	0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
	0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
	0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
	0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
}

const (
	prime1 = 0x9E3779B185EBCA87
	prime2 = 0xC2B2AE3D27D4EB4F
	prime3 = 0x165667B19E3779F9
	prime4 = 0x85EBCA77C2B2AE63
	prime5 = 0x27D4EB2F165667C5
)

// xxhash is the XXH64 of each string of a column.
//
//volley:kernel
func xxhash(it volley.Item, seed int, offsets []int32, text []byte, hashes []uint64) {
	b := text[offsets[it.X]:offsets[it.X+1]]
	length, start := uint64(len(b)), uint64(seed)
	h := start + prime5
	if len(b) >= 32 {
		v := [4]uint64{start + prime1 + prime2, start + prime2, start, start - prime1}
		for ; len(b) >= 32; b = b[32:] {
			for k := range v {
				v[k] = absorb(v[k], binary.LittleEndian.Uint64(b[8*k:]))
			}
		}
		h = bits.RotateLeft64(v[0], 1) + bits.RotateLeft64(v[1], 7) + bits.RotateLeft64(v[2], 12) + bits.RotateLeft64(v[3], 18)
		for _, x := range v {
			h = (h^absorb(0, x))*prime1 + prime4
		}
	}
	h += length
	for ; len(b) >= 8; b = b[8:] {
		h = bits.RotateLeft64(h^absorb(0, binary.LittleEndian.Uint64(b)), 27)*prime1 + prime4
	}
	if len(b) >= 4 {
		h = bits.RotateLeft64(h^uint64(binary.LittleEndian.Uint32(b))*prime1, 23)*prime2 + prime3
		b = b[4:]
	}
	for _, c := range b {
		h = bits.RotateLeft64(h^uint64(c)*prime5, 11) * prime1
	}
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	hashes[it.X] = h ^ h>>32
}

func absorb(state, word uint64) uint64 { return bits.RotateLeft64(state+word*prime2, 31) * prime1 }

const signatureLength = 64

// minHash gives each document a signature: the least of its shingles under each multiply-shift hash.
//
//volley:kernel
func minHash(it volley.Item, factors, addends []uint64, offsets []int32, shingles, signatures []uint32) {
	for k := range signatureLength {
		least := uint32(math.MaxUint32)
		for _, s := range shingles[offsets[it.X]:offsets[it.X+1]] {
			least = min(least, uint32((factors[k]*uint64(s)+addends[k])>>32))
		}
		signatures[it.X*signatureLength+k] = least
	}
}

// jumpHash gives each key a bucket, by Lamping and Veach's jump consistent hash.
//
//volley:kernel
func jumpHash(it volley.Item, buckets int, keys []uint64, out []int32) {
	key := keys[it.X]
	bucket, next := -1, 0
	for next < buckets {
		bucket = next
		key = key*2862933555777941757 + 1
		next = int(float64(bucket+1) * (1 << 31 / float64(key>>33+1)))
	}
	out[it.X] = int32(bucket)
}

// simHash gives each document Charikar's fingerprint: the bits that are set in most of its tokens' hashes.
//
//volley:kernel
func simHash(it volley.Item, offsets []int32, hashes, fingerprints []uint64) {
	var votes [64]int
	for _, h := range hashes[offsets[it.X]:offsets[it.X+1]] {
		for bit := range votes {
			if h>>bit&1 == 1 {
				votes[bit]++
			} else {
				votes[bit]--
			}
		}
	}
	var fingerprint uint64
	for bit, vote := range votes {
		if vote > 0 {
			fingerprint |= 1 << bit
		}
	}
	fingerprints[it.X] = fingerprint
}

type sipState struct{ v0, v1, v2, v3 uint64 }

func (s *sipState) round() {
	s.v0 += s.v1
	s.v1 = bits.RotateLeft64(s.v1, 13) ^ s.v0
	s.v0 = bits.RotateLeft64(s.v0, 32)
	s.v2 += s.v3
	s.v3 = bits.RotateLeft64(s.v3, 16) ^ s.v2
	s.v0 += s.v3
	s.v3 = bits.RotateLeft64(s.v3, 21) ^ s.v0
	s.v2 += s.v1
	s.v1 = bits.RotateLeft64(s.v1, 17) ^ s.v2
	s.v2 = bits.RotateLeft64(s.v2, 32)
}

func (s *sipState) absorb(word uint64) {
	s.v3 ^= word
	s.round()
	s.round()
	s.v0 ^= word
}

// sipHash is SipHash-2-4 of each 16-byte key, under a secret of two words.
//
//volley:kernel
func sipHash(it volley.Item, secret []uint64, keys [][2]uint64, hashes []uint64) {
	s := sipState{secret[0] ^ 0x736f6d6570736575, secret[1] ^ 0x646f72616e646f6d, secret[0] ^ 0x6c7967656e657261, secret[1] ^ 0x7465646279746573}
	for _, word := range keys[it.X] {
		s.absorb(word)
	}
	s.absorb(16 << 56) // the length
	s.v2 ^= 0xff
	for range 4 {
		s.round()
	}
	hashes[it.X] = s.v0 ^ s.v1 ^ s.v2 ^ s.v3
}

// A page is short enough for Adler's sums to fit in 32 bits until its end.
const pageSize = 4096

// adler32 is the Adler-32 checksum of each page.
//
//volley:kernel
func adler32(it volley.Item, data []byte, checksums []uint32) {
	const modulus = 65521
	a, b := uint32(1), uint32(0)
	for _, c := range data[it.X*pageSize : (it.X+1)*pageSize] {
		a += uint32(c)
		b += a
	}
	checksums[it.X] = (b%modulus)<<16 | a%modulus
}

const chunkSize = 1024

var (
	shifts = [16]int{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21}
	sines  = [64]uint32{
		0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
		0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
		0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
		0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
		0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
		0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
		0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
		0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
	}
)

// md5 is the MD5 digest of each chunk, as an object store computes for its tags.
//
//volley:kernel
func md5(it volley.Item, data []byte, digests [][4]uint32) {
	state := [4]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}
	for at := it.X * chunkSize; at < (it.X+1)*chunkSize; at += 64 {
		var block [16]uint32
		for k := range block {
			block[k] = binary.LittleEndian.Uint32(data[at+4*k:])
		}
		state = md5Block(state, block)
	}
	digests[it.X] = md5Block(state, [16]uint32{0: 0x80, 14: 8 * chunkSize})
}

func md5Block(state [4]uint32, block [16]uint32) [4]uint32 {
	a, b, c, d := state[0], state[1], state[2], state[3]
	for i := range 64 {
		var f uint32
		var g int
		switch i / 16 {
		case 0:
			f, g = b&c|^b&d, i
		case 1:
			f, g = d&b|^d&c, (5*i+1)%16
		case 2:
			f, g = b^c^d, (3*i+5)%16
		default:
			f, g = c^(b|^d), 7*i%16
		}
		a, b, c, d = d, b+bits.RotateLeft32(a+f+sines[i]+block[g], shifts[i/16*4+i%4]), b, c
	}
	return [4]uint32{state[0] + a, state[1] + b, state[2] + c, state[3] + d}
}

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

// rendezvous gives each key to the server with which it has the highest hash.
//
//volley:kernel
func rendezvous(it volley.Item, count int, servers, keys []uint64, owners []int32) {
	var highest uint64
	owner := 0
	for i, server := range servers[:count] {
		if weight := splitMix(keys[it.X] ^ server); weight > highest {
			highest, owner = weight, i
		}
	}
	owners[it.X] = int32(owner)
}

func splitMix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

const messageSize = 64

// sha3 is the SHA3-256 digest of each message.
//
//volley:kernel
func sha3(it volley.Item, messages []byte, digests [][32]byte) {
	message := messages[it.X*messageSize : (it.X+1)*messageSize]
	var state [25]uint64
	for i := range messageSize / 8 {
		state[i] = binary.LittleEndian.Uint64(message[8*i:])
	}
	state[messageSize/8] ^= 0x06
	state[16] ^= 1 << 63
	keccak(&state)
	for i := range 4 {
		binary.LittleEndian.PutUint64(digests[it.X][8*i:], state[i])
	}
}

var rotations = [25]int{0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14}

var keccakConstants = [24]uint64{
	0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000, 0x000000000000808B, 0x0000000080000001,
	0x8000000080008081, 0x8000000000008009, 0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
	0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
	0x000000000000800A, 0x800000008000000A, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
}

func keccak(a *[25]uint64) {
	for _, constant := range keccakConstants {
		var parity [5]uint64
		for x := range 5 {
			parity[x] = a[x] ^ a[x+5] ^ a[x+10] ^ a[x+15] ^ a[x+20]
		}
		var b [25]uint64
		for x := range 5 {
			d := parity[(x+4)%5] ^ bits.RotateLeft64(parity[(x+1)%5], 1)
			for y := range 5 {
				b[y+5*((2*x+3*y)%5)] = bits.RotateLeft64(a[x+5*y]^d, rotations[x+5*y])
			}
		}
		for y := range 5 {
			for x := range 5 {
				a[x+5*y] = b[x+5*y] ^ (^b[(x+1)%5+5*y] & b[(x+2)%5+5*y])
			}
		}
		a[0] ^= constant
	}
}

const (
	shortestChunk = 128
	longestChunk  = 2048
	cutMask       = 0x1FF << 55
)

// gear cuts each file into chunks by its content, with a rolling Gear hash, as a deduplicating store does.
// It lists where the chunks end, and counts them. Each file's list has room for the worst case.
//
//volley:kernel
func gear(it volley.Item, size int, table []uint64, data []byte, ends, counts []int32) {
	file := data[it.X*size : (it.X+1)*size]
	list := ends[it.X*mostChunks(size):]
	count := 0
	for at := 0; at < len(file); count++ {
		at += chunkLength(table, file[at:])
		list[count] = int32(at)
	}
	counts[it.X] = int32(count)
}

func mostChunks(size int) int { return size/shortestChunk + 1 }

func chunkLength(table []uint64, data []byte) int {
	limit := min(len(data), longestChunk)
	var hash uint64
	for i := shortestChunk; i < limit; i++ {
		hash = hash<<1 + table[data[i]]
		if hash&cutMask == 0 {
			return i + 1
		}
	}
	return limit
}

const (
	precision  = 8
	sketchSize = 1 << precision
)

// hyperLogLog sketches the visitors of each page, so that the distinct ones can be counted.
//
//volley:kernel
func hyperLogLog(it volley.Item, offsets []int32, visitors []uint64, sketches []uint8) {
	registers := sketches[it.X*sketchSize : (it.X+1)*sketchSize]
	clear(registers)
	for _, id := range visitors[offsets[it.X]:offsets[it.X+1]] {
		hash := avalanche(id)
		register := hash >> (64 - precision)
		rank := uint8(min(bits.LeadingZeros64(hash<<precision), 64-precision) + 1)
		if rank > registers[register] {
			registers[register] = rank
		}
	}
}

// avalanche is the last step of MurmurHash3.
func avalanche(h uint64) uint64 {
	h ^= h >> 33
	h *= 0xFF51AFD7ED558CCD
	h ^= h >> 33
	h *= 0xC4CEB9FE1A85EC53
	return h ^ h>>33
}

// An empty slot has a Row of -1.
type slot struct{ Key, Row int32 }

// hashJoin finds the row that each key joins, or -1, in a hash table with linear probing.
// The table's size is a power of two, and it is never full.
//
//volley:kernel
func hashJoin(it volley.Item, size int, table []slot, keys, rows []int32) {
	key := keys[it.X]
	i := int(hashKey(key)) & (size - 1)
	for table[i].Row >= 0 {
		if table[i].Key == key {
			rows[it.X] = table[i].Row
			return
		}
		i = (i + 1) & (size - 1)
	}
	rows[it.X] = -1
}

func hashKey(key int32) uint32 {
	h := uint32(key) * 0x9E3779B1
	return h ^ h>>15
}
