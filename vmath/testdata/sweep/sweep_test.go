package sweep

import (
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

func TestEveryFloat32(t *testing.T) {
	for f := range kernels.Functions {
		t.Run(f.String(), func(t *testing.T) {
			worst, err := ulpsKernel.Run(t.Context(), volley.Over(1<<32), f)
			if err != nil {
				t.Fatal(err)
			}
			x, y := arguments(f, worst.At.X)
			if t.Logf("%.4f ULP, at %v, %v", worst.Value, x, y); !(worst.Value <= kernels.Bound[float32](f)) {
				t.Fail()
			}
		})
	}
}
