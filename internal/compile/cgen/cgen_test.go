package cgen_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/frontend"
)

var facts = []string{"Fast", "FastFaults", "Polls", "FastPolls", "Float64", "Atomics64", "LocalMemory", "PrivateMemory", "Copies", "Staged"}

func TestTextStatesItsNeedsAndHoldsNoUserText(t *testing.T) {
	source, err := os.ReadFile("testdata/kernels/kernels.go")
	if err != nil {
		t.Fatal(err)
	}
	packages, err := frontend.Load(t.Context(), frontend.Config{Dir: "testdata/kernels", Patterns: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	for _, k := range packages[0].Kernels {
		t.Run(k.IR.Name, func(t *testing.T) {
			optimised, err := compile.Optimize(k.IR)
			if err != nil {
				t.Fatal(err)
			}
			text, err := compile.Text(optimised)
			if err != nil {
				t.Fatal(err)
			}
			claimed := strings.Fields(lines[k.IR.Pos.Line-4])
			for _, fact := range facts {
				if value := reflect.ValueOf(*text).FieldByName(fact); value.IsZero() == slices.Contains(claimed, fact) {
					t.Errorf("%s is %v in\n%s", fact, value, text.Source)
				}
			}
			for _, word := range []string{"secret", "kernels", "#error", "`"} {
				if strings.Contains(text.Source, word) {
					t.Errorf("%q is in\n%s", word, text.Source)
				}
			}
			if again, _ := compile.Text(optimised); !reflect.DeepEqual(again, text) {
				t.Error("a second run gave another text")
			}
			if text.Serial != nil && strings.Contains(text.Serial.Source, "BARRIER") {
				t.Errorf("a CPU would get a barrier in\n%s", text.Serial.Source)
			}
		})
	}
}
