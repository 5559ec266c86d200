package combine

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"unsafe"
)

func TestASumHasTheSameBitsHoweverTheVectorIsCut(t *testing.T) {
	values := []uint64{0, 1 << 63, 1, 0x7ff8000000000001, 0xfff8000000000002, 0x7ff0000000000003, 0x7ff << 52, 0xfff << 52, math.Float64bits(0.1)}
	var a, b []uint64
	for _, x := range values {
		a, b = append(a, slices.Repeat([]uint64{x}, len(values))...), append(b, values...)
	}
	bytes := func(s []uint64) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s)) }
	for _, kind := range []reflect.Kind{reflect.Float64, reflect.Float32, reflect.Int64} {
		want := make([]uint64, len(a))
		Sum(kind).Combine(bytes(want), bytes(a), bytes(b))
		for n := 1; n <= 5; n++ {
			got := slices.Clone(a)
			for at := 0; at < len(a); at += n {
				end := min(at+n, len(a))
				Sum(kind).Combine(bytes(got[at:end]), bytes(got[at:end]), bytes(b[at:end]))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%v, in place, in pieces of %d words: got %x, want %x", kind, n, got, want)
			}
		}
	}
}
