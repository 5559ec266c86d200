// Package vrand makes random numbers in kernels, with the counter-based generator
// Philox4x32-10 of Salmon, Moraes, Dror and Shaw.
//
// Each item makes a [Stream] of its own from a seed and its index:
//
//	r := vrand.New(seed, it.X)
//	x, y := r.Float32(), r.NormFloat32()
//
// The numbers depend only on those two and on the order of the calls, so they are
// the same however a launch is split, on every device, and from ordinary code.
// They are not fit for cryptography.
package vrand

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley/vmath"
)

// Philox returns the four random words of Philox4x32-10 for a counter and a key.
func Philox(counter [4]uint32, key [2]uint32) [4]uint32 {
	c := counter
	for range 10 {
		p, q := uint64(c[0])*0xD2511F53, uint64(c[2])*0xCD9E8D57
		c = [4]uint32{uint32(q>>32) ^ c[1] ^ key[0], uint32(q), uint32(p>>32) ^ c[3] ^ key[1], uint32(p)}
		key[0] += 0x9E3779B9
		key[1] += 0xBB67AE85
	}
	return c
}

// A Stream is a sequence of 2^66 random 32-bit words. A copy repeats the
// original. A *Stream is a Source for package math/rand/v2.
type Stream struct {
	seed, id uint64
	block    uint64    // the next to be made
	words    [4]uint32 // of the last block, the unread ones first
	unread   int

	// Normal numbers come in twos.
	normal32 spare[float32]
	normal64 spare[float64]
}

type spare[T vmath.Float] struct {
	value T
	held  bool
}

// New returns the start of a stream. Streams that differ in seed or in id are
// independent. Block n of a stream is [Philox] of the counter (id, n) with the key
// seed, each number's low word first.
func New(seed uint64, id int) Stream { return Stream{seed: seed, id: uint64(id)} }

// Uint32 returns the next word.
func (s *Stream) Uint32() uint32 {
	if s.unread == 0 {
		counter := [4]uint32{uint32(s.id), uint32(s.id >> 32), uint32(s.block), uint32(s.block >> 32)}
		s.words, s.unread = Philox(counter, [2]uint32{uint32(s.seed), uint32(s.seed >> 32)}), len(s.words)
		s.block++
	}
	word := s.words[0]
	s.words = [4]uint32{s.words[1], s.words[2], s.words[3]}
	s.unread--
	return word
}

// Uint64 returns the next two words, the first as the low half.
func (s *Stream) Uint64() uint64 {
	low := s.Uint32()
	return uint64(low) | uint64(s.Uint32())<<32
}

// IntN returns an integer in [0, n), and panics if there is none. It always takes
// two words, so the chance of each value differs from 1/n by up to 2^-64.
func (s *Stream) IntN(n int) int {
	if n <= 0 {
		panic("vrand: IntN needs a positive n")
	}
	whole, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(whole)
}

// Float32 returns a multiple of 2^-24 in [0, 1). It takes one word.
func (s *Stream) Float32() float32 { return float32(s.Uint32()>>8) * 0x1p-24 }

// Float64 returns a multiple of 2^-53 in [0, 1). It takes two words.
func (s *Stream) Float64() float64 { return float64(s.Uint64()>>11) * 0x1p-53 }

// NormFloat32 returns a normally distributed number, with mean 0 and standard
// deviation 1, and a magnitude below 6.8. Every other call takes two words.
func (s *Stream) NormFloat32() float32 {
	if s.normal32.held {
		return s.normal32.take()
	}
	// All 32 bits count near 0, which is where the tails come from.
	word := s.Uint32()
	u := vmath.FMA(float32(word>>16), 0x1p-16, vmath.FMA(float32(word&0xFFFF), 0x1p-32, 0x1p-33))
	return s.normal32.draw(u, s.Float32())
}

// NormFloat64 is like NormFloat32, with a magnitude below 8.6. Every other call takes four words.
func (s *Stream) NormFloat64() float64 {
	if s.normal64.held {
		return s.normal64.take()
	}
	u := 1 - s.Float64()
	return s.normal64.draw(u, s.Float64())
}

func (s *spare[T]) take() T {
	s.held = false
	return s.value
}

// draw makes two normal numbers, by the method of Box and Muller, from u in (0, 1]
// and turn in [0, 1). It returns one and holds the other.
func (s *spare[T]) draw(u, turn T) (first T) {
	radius := vmath.Sqrt(-2 * vmath.Log(u))
	sin, cos := vmath.Sincos(2 * math.Pi * turn)
	s.held = true
	s.value, first = T(radius*sin), T(radius*cos) //nolint:unconvert // so that they do not fuse with the caller's sums
	return first
}
