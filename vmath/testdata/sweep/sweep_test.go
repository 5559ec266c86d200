package sweep

import (
	"context"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath/testdata/kernels"
)

var launches = [kernels.Functions]func(context.Context, volley.Range) (volley.Best[float64], error){
	expKernel.Run, exp2Kernel.Run, expm1Kernel.Run, logKernel.Run, log2Kernel.Run, log10Kernel.Run, log1pKernel.Run,
	sinKernel.Run, cosKernel.Run, tanKernel.Run, asinKernel.Run, acosKernel.Run, atanKernel.Run, sinhKernel.Run,
	coshKernel.Run, tanhKernel.Run, asinhKernel.Run, acoshKernel.Run, atanhKernel.Run, erfKernel.Run, erfcKernel.Run,
	cbrtKernel.Run, sqrtKernel.Run, roundKernel.Run, sincosSinKernel.Run, sincosCosKernel.Run, powKernel.Run,
	atan2Kernel.Run, hypotKernel.Run,
}

func TestEveryFloat32(t *testing.T) {
	for f := range kernels.Functions {
		t.Run(f.String(), func(t *testing.T) {
			worst, err := launches[f](t.Context(), volley.Over(1<<32))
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
