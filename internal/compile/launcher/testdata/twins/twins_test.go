package twins

import (
	"testing"

	"github.com/volley-hpc/volley"
)

func TestEveryFieldArrives(t *testing.T) {
	if got, err := (Solver{}).Sum(volley.NewQueue(nil)).Wait(t.Context()); got != 1111111111 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestOnlyANilArrayIsANilSlice(t *testing.T) {
	for want, a := range []*volley.Array[int32]{volley.NewArray[int32](0), nil} {
		if got, err := isNilKernel.Enqueue(volley.NewQueue(nil), volley.Over(1), a).Wait(t.Context()); got != want || err != nil {
			t.Errorf("got %d, %v, want %d", got, err, want)
		}
	}
}
