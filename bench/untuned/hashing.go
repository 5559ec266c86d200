package untuned

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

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
