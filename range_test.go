package volley_test

import (
	"math"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestSoundRanges(t *testing.T) {
	for _, r := range []volley.Range{
		volley.Over(0),
		volley.Over(1, 0),
		volley.Over(100_000, 100_000),
		volley.Over(volley.MaxIndex),
		volley.Over(3, 4, 5).From(-7, 8, -9),
		volley.Over(1).From(volley.MaxIndex - 1),
		volley.Over(volley.MaxIndex).From(-volley.MaxIndex),
		volley.Over(1).From().From(1),
	} {
		if err := r.Err(); err != nil {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestUnsoundRanges(t *testing.T) {
	const large = 1 << 30
	for _, test := range []struct {
		r    volley.Range
		want string
	}{
		{volley.Range{}, "one to three sizes"},
		{volley.Over(), "one to three sizes"},
		{volley.Over(1, 2, 3, 4), "one to three sizes"},
		{volley.Over(make([]int, 257)...), "one to three sizes"},
		{volley.Over(1).From(), "one to three coordinates"},
		{volley.Over(1).From(1, 2, 3, 4), "one to three coordinates"},
		{volley.Over(-1), "range -1 has a negative size"},
		{volley.Over(-2, -3), "range -2 by -3 has a negative size"},
		{volley.Over(0, 1, math.MinInt), "negative"},
		{volley.Over(math.MaxInt), "overflows"},
		{volley.Over(2).From(volley.MaxIndex - 1), "overflows"},
		{volley.Over(1, 1).From(0, math.MinInt), "overflows"},
		{volley.Over(large, large, 8), "too many items"},
		{volley.Over(large, large, large), "too many items"},
		{volley.Over(0, volley.MaxIndex, 2), "too many items"},
	} {
		if err := test.r.Err(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.r, err, test.want)
		}
	}
}

func TestRangeItem(t *testing.T) {
	it := volley.Over(4, 5).From(10, 20, 30).Item(12)
	if it.X != 12 || it.Y != 20 || it.Z != 30 || it.Size() != (volley.Index{X: 4, Y: 5, Z: 1}) {
		t.Errorf("got %+v", it)
	}
}
