package split_test

import (
	"fmt"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/gen"
)

func TestWhatIsInferredIsWhatAPersonWouldWrite(t *testing.T) {
	kernels, err := gen.Visit(t.Context(), "testdata/ways", []string{"."}, func(source gen.Source) (string, error) {
		k := source.Kernel
		if got, want := fmt.Sprint(k.Inferred), fmt.Sprint(k.Splits); got != want || len(k.Tightened) > 0 {
			t.Errorf("%s: inferred %s, want %s", k.Func.Name(), got, want)
		}
		return k.Func.Name(), nil
	})
	if err != nil || len(kernels) == 0 {
		t.Errorf("found %v: %v", kernels, err)
	}
}
