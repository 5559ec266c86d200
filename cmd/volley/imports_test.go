package main

import (
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/frontend"
)

// A tool that linked generated code could not be built to regenerate that code.
func TestTheCommandLinksNoKernels(t *testing.T) {
	for line := range strings.Lines(goCommand(t, "list", "-deps", "-f", `{{.ImportPath}} {{join .GoFiles " "}}`, ".")) {
		words := strings.Fields(line)
		for _, file := range words[1:] {
			if frontend.IsGenerated(file) {
				t.Errorf("cmd/volley links %s, which holds kernels", words[0])
			}
		}
	}
}

func TestAUsersProgramLinksNoCompiler(t *testing.T) {
	for _, path := range strings.Fields(goCommand(t, "list", "-deps", modulePath, modulePath+"/launch", modulePath+"/driver/...")) {
		for _, banned := range []string{modulePath + "/internal/compile", "golang.org/x/tools", "github.com/spf13", "go/ast", "go/parser", "go/types"} {
			if strings.HasPrefix(path, banned) {
				t.Errorf("the core links %s", path)
			}
		}
	}
}
