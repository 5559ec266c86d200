package rowwise_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/rowwise"
)

func TestAnalyze(t *testing.T) {
	accepted := map[string][]int{"saxpy": {1, 2}, "parts": {0, 2, 3}, "branches": {0, 2}, "lowest": {0}}
	source, err := os.ReadFile("testdata/kernels/kernels.go")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	packages, err := frontend.Load(t.Context(), frontend.Config{Patterns: []string{"./testdata/kernels"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range packages[0].Kernels {
		optimised, err := compile.Optimize(k.IR)
		if err != nil {
			t.Fatal(err)
		}
		name, facts := k.Func.Name(), rowwise.Analyze(optimised, len(k.Params), k.Reduce == frontend.ReduceArgMin)
		if inputs, ok := accepted[name]; ok {
			if facts.Obstacle != "" || !slices.Equal(facts.Inputs, inputs) {
				t.Errorf("%s: got %+v, want the inputs %v", name, facts, inputs)
			}
			continue
		}
		line := optimised.Pos.Line
		for !strings.Contains(lines[line-1], "// want ") {
			line++
		}
		_, want, _ := strings.Cut(lines[line-1], "// want ")
		if !strings.Contains(facts.Obstacle, fmt.Sprintf("kernels.go:%d: ", line)) || !strings.Contains(facts.Obstacle, want) {
			t.Errorf("%s: got the obstacle %q, want %q at line %d", name, facts.Obstacle, want, line)
		}
	}
}
