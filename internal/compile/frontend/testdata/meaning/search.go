package meaning

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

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

// letters are few, so that random texts match. Some make up runes, and some are not UTF-8.
const letters = "ab,\xc3\xa9\xef\xbf\xbd"

//volley:kernel
func wordsAndRunes(it volley.Item, text, part []byte, r rune, at *[16]int, is *[4]bool) {
	for i, c := range text {
		text[i] = letters[int(c)%(2+it.X)]
	}
	part = part[:min(len(part), it.Y)]
	for i, c := range part {
		part[i] = letters[int(c)%(2+it.X)]
	}
	wanted := [...]rune{'b', 'é', utf8.RuneError, -1, 0xD800, r}[uint32(r)%6]
	before, after, found := bytes.Cut(text, part)
	key, value, _ := bytes.Cut(text, []byte("a,"))
	name, rest, _ := strings.Cut(letters[it.X:], letters[it.Y:it.Y+it.Z])
	scratch := []byte("a word of well over sixteen letters, which a kernel may also change, at any place that it likes")
	scratch[it.X]++
	*is = [4]bool{found, after == nil, bytes.HasSuffix(text, []byte("ab")), bytes.Equal([]byte(""), part)}
	*at = [16]int{
		len(before), len(after), cap(after), len(key), len(value), len(name), len(rest), bytes.Index(text, part), bytes.Index(text, []byte("")),
		bytes.IndexRune(text, wanted), strings.IndexRune(letters[it.X:], wanted), bytes.IndexAny(text, "b,"),
		bytes.IndexAny(text, letters[it.Y:it.Y+it.Z]), strings.IndexAny(letters[it.X:], "é\xff"),
		utf8.RuneCount(text) + 100*utf8.RuneCountInString(letters[it.X:]), bytes.IndexByte(scratch, 'x'),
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
