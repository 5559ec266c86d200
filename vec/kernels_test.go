package vec_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/kerneltest"
)

func TestInKernels(t *testing.T) { kerneltest.Run(t, "testdata/kernels") }

// Each kernel in testdata/pairs has a twin, with the suffix ByHand, that uses scalars.
func TestVectorsCostNothing(t *testing.T) {
	packages, err := frontend.Load(t.Context(), frontend.Config{Dir: "testdata/pairs", Patterns: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	operations := map[string]map[string]int{}
	for _, source := range packages[0].Kernels {
		k, err := compile.Optimize(source.IR)
		if err != nil {
			t.Fatal(err)
		}
		counts := map[string]int{}
		ir.Walk(k.Func.Body, func(n *ir.Node) { counts[n.Op.String()+" "+n.Type.String()]++ })
		operations[source.Func.Name()] = counts
	}
	if len(operations) == 0 {
		t.Fatal("no kernels")
	}
	for name, got := range operations {
		if want := operations[name+"ByHand"]; !strings.HasSuffix(name, "ByHand") && !maps.Equal(got, want) {
			t.Errorf("%s has\n%v\nbut by hand\n%v", name, got, want)
		}
	}
}
