package compile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/amd64"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/vectorize"
)

// load returns the kernels of a package in testdata, and the lines of its one file.
func load(t *testing.T, name string) []*frontend.Kernel {
	t.Helper()
	packages, err := frontend.Load(t.Context(), frontend.Config{Dir: "testdata/" + name, Patterns: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	return packages[0].Kernels
}

func linesOf(t *testing.T, pkg, file string) []string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", pkg, filepath.Base(file)))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(source), "\n")
}

func TestProvableRacesAreRefusedAtTheirLines(t *testing.T) {
	kernels, lines := load(t, "races"), linesOf(t, "races", "races.go")
	refused := map[int]string{}
	for _, k := range kernels {
		_, err := compile.Optimize(k.IR)
		if race, ok := errors.AsType[*ir.Error](err); ok {
			refused[race.Pos.Line] = race.Message
		} else if err != nil {
			t.Fatal(err)
		}
	}
	for i, line := range lines {
		if _, want, wanted := strings.Cut(line, "// want "); wanted != (refused[i+1] != "") || !strings.Contains(refused[i+1], want) {
			t.Errorf("line %d: got %q, want %q", i+1, refused[i+1], want)
		}
	}
}

func TestFieldsAccumulateWhateverTheTypeOfTheirIndex(t *testing.T) {
	kernels, lines := load(t, "fields"), linesOf(t, "fields", "fields.go")
	for _, k := range kernels {
		optimised, err := compile.Optimize(k.IR)
		if err != nil {
			t.Fatal(err)
		}
		writes := 0
		ir.Walk(optimised.Func.Body, func(n *ir.Node) {
			if !n.Op.IsWrite() {
				return
			}
			writes++
			if line := lines[n.Pos.Line-1]; (n.Op == ir.Accumulate) != strings.HasSuffix(line, "// accumulates") {
				t.Errorf("%s: got %v for %s", k.Func.Name(), n.Op, line)
			}
		})
		if writes != 1 {
			t.Errorf("%s has %d writes", k.Func.Name(), writes)
		}
	}
}

func TestOptimisationsShowInTheOutput(t *testing.T) {
	kernels := load(t, "emitted")
	claim := regexp.MustCompile(`^// (\w+) (has|lacks) (.*)`)
	for _, k := range kernels {
		t.Run(k.IR.Name, func(t *testing.T) {
			optimised, err := compile.Optimize(k.IR)
			if err != nil {
				t.Fatal(err)
			}
			plan, err := compile.Plan(optimised)
			if err != nil {
				t.Fatal(err)
			}
			stages := map[string]string{
				"optimised": optimised.Func.String(), "fast": plan.Fast.String(), "interior": plan.Interior.String(), "wide": plan.Wide.Vector.String(),
				"alone": plan.Wide.Alone.String(),
			}
			for _, c := range plan.Cases {
				stages["cases"] += c.Given.String() + c.Func.String()
			}
			if s := plan.Wide.Staged; s != nil {
				stages["staged"] = s.Func.String()
			}
			for _, target := range []amd64.Target{amd64.AVX2, amd64.AVX512, amd64.AVX512VNNI} {
				choice, names := vectorize.Choose(plan.Kernel, plan.Plan, target), goasm.Names{File: func(pos ir.Pos) string { return pos.File }}
				traits := choice.Traits()
				stages[target.Name()] = fmt.Sprintf("gang %dx%d\nrivals %d\nlone %d\n", traits.GangX, traits.GangY, traits.Rivals, traits.Lone) + amd64.Print(choice.Entry(), names)
				if brief := choice.Brief(); brief != nil {
					stages["brief"] = amd64.Print(brief, names)
				}
			}
			claims, lines := 0, linesOf(t, "emitted", k.IR.Pos.File)
			for i := k.IR.Pos.Line - 2; strings.HasPrefix(lines[i], "//"); i-- {
				if parts := claim.FindStringSubmatch(lines[i]); parts != nil {
					claims++
					if text := stages[parts[1]]; text == "" || regexp.MustCompile(parts[3]).MatchString(text) != (parts[2] == "has") {
						t.Errorf("it is not so that %s:\n%.2000s", lines[i][3:], text)
					}
				}
			}
			if claims == 0 {
				t.Error("nothing is claimed")
			}
		})
	}
}
