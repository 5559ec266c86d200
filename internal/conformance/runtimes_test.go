//go:build accelerators

package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/devtest"
	"github.com/volley-hpc/volley/internal/ocl"
	"github.com/volley-hpc/volley/internal/testdevices"
)

// These tests differ between a CPU's forms and a GPU's. Each kernel costs a build.
const (
	ofGroups     = "Tiled|TreeSum|Scan|LocalHistogram|SharedValue|GroupsReduce|InAGroup|TwoBarriers"
	ofItems      = "KnowTheirPlace|WouldDiffer|FaultsSay|HistogramIsExact|EitherAxis|AtomicResults|AtomicUpdates|ManyScalars|ManyFaults"
	ofReductions = "FloatTotals|Composite|EachRow|Combining|BestIncludes"
)

// TestRuntimes runs this package's other tests in a process for each runtime.
func TestRuntimes(t *testing.T) {
	for _, r := range []struct {
		name           string
		setup          devtest.Setup
		devices, tests string
		form           string
	}{
		{"PoCL", devtest.PoCL, "cpu,opencl,cpu+opencl", ".", ""},
		{"PoCLAsAGPU", devtest.PoCL, "cpu,opencl", ofItems + "|" + ofReductions + "|LargeTotals|EndlessItem", "gpu"},
		{"Oclgrind", devtest.Oclgrind, "cpu,opencl", ofGroups + "|" + ofItems + "|" + ofReductions + "|EveryWidth", ""},
		{"CUDAStandIn", devtest.CUDAStandIn, "cpu,cuda", ofGroups + "|" + ofItems + "|FloatTotals|FloatEdges|Saturates|SameBits$|LoopOfBarriers", ""},
	} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			env := append(r.setup(t), testdevices.Variable+"="+r.devices, "VOLLEY_C_FORM="+r.form, "VOLLEY_CACHE=off")
			output := rerun(t, nil, env, "-test.short", "-test.run="+r.tests, "-test.skip=Runtimes|Float64Device")
			if name := strings.Split(r.devices, ",")[1]; !strings.Contains(output, "/"+name+":0 ") {
				t.Errorf("nothing ran on %s:\n%s", name, output)
			}
		})
	}
}

// withoutFloat64 is an API whose only device is another's, and denies that it has float64.
type withoutFloat64 struct {
	driver.Accelerator
	info *driver.AcceleratorInfo
}

func (w withoutFloat64) Name() string                            { return "narrow" }
func (w withoutFloat64) Info() *driver.AcceleratorInfo           { return w.info }
func (w withoutFloat64) Find(string) (driver.Accelerator, error) { return w, nil }

func (w withoutFloat64) Accelerators() ([]driver.Accelerator, error) {
	return []driver.Accelerator{w}, nil
}

func (w withoutFloat64) Open(ctx context.Context) (driver.Session, error) {
	session, err := w.Accelerator.Open(ctx)
	return sessionWithoutFloat64{session}, err
}

type sessionWithoutFloat64 struct{ driver.Session }

func (s sessionWithoutFloat64) Build(source driver.Source) (driver.Program, error) {
	source.Text = "#define double refused\n" + source.Text
	return s.Session.Build(source)
}

func TestNoFloat64Device(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		pocl := devtest.Must(ocl.API.Find(""))
		info := *pocl.Info()
		info.Selector, info.Float64 = "narrow:0", false
		driver.Register(accel.NewDriver(withoutFloat64{pocl, &info}))
		narrow := target{t, devtest.Must(volley.Open("narrow"))}
		checkSame(t, elementaryOn(narrow), elementaryOn(reference(t)), "float32 functions")

		ones := slices.Repeat([]float64{1}, 1<<22)
		_, err := sumFloat64Kernel.Run(t.Context(), narrow.over(len(ones)), ones)
		devtest.WantError(t, err, "narrow:0", "float64")
		for range 5 {
			if sum, err := sumFloat64Kernel.Run(t.Context(), volley.Over(len(ones)), ones); err != nil || sum != 1<<22 {
				t.Fatalf("auto gave %v, %v", sum, err)
			}
		}
	}, devtest.PoCL)
}
