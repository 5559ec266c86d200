package arm64

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

func (e *emitter) Const(s shape, v uint64) reg {
	v = ir.Canonical(s.Type, v)
	if s.Mask {
		v = -(v & 1)
	}
	if !isWord(s) {
		return e.Table(s, []uint64{v})
	}
	r := e.simple(word, fmt.Sprintf("MOVD $%d, %%0", int64(v)))
	e.words[r] = v
	return r
}

// Table repeats the lanes until they fill the register.
func (e *emitter) Table(s shape, lanes []uint64) reg {
	data := goasm.Pack(s.Type, lanes)
	return e.vectorOf(strings.Repeat(data, vectorBytes/len(data)))
}

// vectorOf returns a register that holds the given bytes.
func (e *emitter) vectorOf(data string) reg {
	in := inst{text: "FMOVQ %D, %f0", data: data}
	if data[1:] == data[:vectorBytes-1] {
		in = inst{text: fmt.Sprintf("movi %%v0.16b, #%d", data[0]), cost: 1}
	}
	r := e.value(full(ir.I8), in)
	e.vectors[r] = data
	return r
}

// constantLanes returns a constant vector as canonical lanes of type t, or nil if it is none.
func (e *emitter) constantLanes(t ir.Type, r reg) (lanes []uint64) {
	for lane := range slices.Chunk([]byte(e.vectors[r]), t.Size()) {
		var padded [8]byte
		copy(padded[:], lane)
		lanes = append(lanes, ir.Canonical(t, binary.LittleEndian.Uint64(padded[:])))
	}
	return lanes
}

// constant returns the canonical bits of a scalar, or of a vector whose lanes are
// all the same, if they are known.
func (e *emitter) constant(t ir.Type, r reg) (uint64, bool) {
	if v, ok := e.words[r]; ok {
		return ir.Canonical(t, v), true
	}
	if lanes := slices.Compact(e.constantLanes(t, r)); len(lanes) == 1 {
		return lanes[0], true
	}
	return 0, false
}

func (e *emitter) isConstant(t ir.Type, r reg, v uint64) bool {
	c, ok := e.constant(t, r)
	return ok && c == v
}

// overwritable guesses whether an instruction can take r's register without a copy.
func (e *emitter) overwritable(r reg) bool { return e.vectors[r] == "" && !e.b.Invariant(r) }
