package untuned

import (
	"encoding/binary"
	"math/bits"

	"github.com/volley-hpc/volley"
)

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

var roundConstants = [24]uint64{
	0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000, 0x000000000000808B, 0x0000000080000001,
	0x8000000080008081, 0x8000000000008009, 0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
	0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
	0x000000000000800A, 0x800000008000000A, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
}

func keccak(a *[25]uint64) {
	for _, constant := range roundConstants {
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
