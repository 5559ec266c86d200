package frontend

import (
	"strings"
	"testing"
)

// FuzzParseSplit checks that whatever is accepted is written out as it came, and is safe in a fault's format.
func FuzzParseSplit(f *testing.F) {
	for _, seed := range []string{"x=block", "m.Rows[1]=halo(m.Band)", "x=halo(12)", "x=halo()", "x=halo(1", "=all", "x%d=all", "[0]=all", "größe=accumulate"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if s, err := parseSplit(word); err == nil && (s.String() != word || strings.ContainsAny(word, "%\"\\ \n")) {
			t.Errorf("%q was accepted as %v", word, s)
		}
	})
}
