package untuned

import "github.com/volley-hpc/volley"

// Each field of marks has a bit for each of 64 bytes.
type marks struct{ Quotes, Backslashes, Operators, Spaces uint64 }

// jsonMarks finds the characters that give JSON its structure in each 64 bytes of text, as the first stage of simdjson does.
//
//volley:kernel
func jsonMarks(it volley.Item, text []byte, found []marks) {
	var m marks
	for i, c := range text[it.X*64 : (it.X+1)*64] {
		switch c {
		case '"':
			m.Quotes |= 1 << i
		case '\\':
			m.Backslashes |= 1 << i
		case '{', '}', '[', ']', ':', ',':
			m.Operators |= 1 << i
		case ' ', '\t', '\n', '\r':
			m.Spaces |= 1 << i
		}
	}
	found[it.X] = m
}
