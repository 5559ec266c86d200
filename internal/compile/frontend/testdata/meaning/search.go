package meaning

import (
	"bytes"
	"math"
	"strings"

	"github.com/volley-hpc/volley"
)

//volley:kernel
func searches(it volley.Item, a, b []byte, s, t string, at *[12]int, is *[8]bool) {
	b = b[:min(len(b), it.Z)]
	*is = [8]bool{bytes.Equal(a, b), bytes.HasPrefix(a, b), string(b) == "\x01", s < string(b), strings.Contains(s, t), strings.HasSuffix(s, t)}
	*at = [12]int{
		bytes.IndexByte(a, 3), bytes.Index(a, b), bytes.Compare(a, b), strings.Compare(s, t), strings.Index(s, t),
		strings.IndexByte(s, 'a'), strings.Count(s, t), bytes.Count(a, b), len(strings.TrimPrefix(s, t)),
	}
	for i, c := range []byte(s) {
		at[9] += i * int(c)
	}
	switch string(b) {
	case "", "\x02":
		at[10] = 1
	}
}

type state func(c byte) state

func inWord(c byte) state {
	if c&1 == 0 {
		return inGap
	}
	return inWord
}

func inGap(c byte) state {
	if c&3 == 0 {
		return nil
	}
	return inWord
}

//volley:kernel
func stateFunctions(it volley.Item, text []byte, length *[1]int) {
	for next := state(inWord); next != nil; length[0]++ {
		next = next(text[it.X+length[0]])
	}
}

//volley:kernel
func bessel(it volley.Item, out *[3]float32) {
	x := 1.7 * float64(it.X+1)
	*out = [3]float32{float32(math.J0(x)), float32(math.Y1(x)), float32(math.Jn(3, x))}
}
