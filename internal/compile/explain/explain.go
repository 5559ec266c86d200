// Package explain shows what the compiler makes of kernels: as a summary in the
// terms of their source, or as the text of one stage.
package explain

import (
	"context"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/gen"
)

// A Request says which kernels to show, and how.
type Request struct {
	Dir      string   // paths are shown relative to it
	Patterns []string // of packages, as the go command would read them in Dir
	Kernel   string   // the name of a function or of a launcher; empty for all
	Stage    string   // one of Stages; empty for the summary
}

// Text answers a request. Faults in the packages come as they do from gen.Plan.
func Text(ctx context.Context, r Request) (string, error) {
	show, err := findStage(r.Stage)
	if err != nil {
		return "", err
	}
	type answer struct{ name, text string }
	answers, err := gen.Visit(ctx, r.Dir, r.Patterns, func(source gen.Source) (answer, error) {
		k := source.Kernel
		if r.Kernel != "" && r.Kernel != k.Func.Name() && r.Kernel != k.Launcher {
			return answer{name: k.Func.Name()}, nil
		}
		text, err := show(source)
		return answer{k.Func.Name(), heading(source) + text}, err
	})
	if err != nil {
		return "", err
	}
	var names, texts []string
	for _, a := range answers {
		if names = append(names, a.name); a.text != "" {
			texts = append(texts, a.text)
		}
	}
	switch where := strings.Join(r.Patterns, " "); {
	case len(names) == 0:
		return "", fmt.Errorf("no function in %s is marked //volley:kernel", where)
	case len(texts) == 0:
		slices.Sort(names)
		return "", fmt.Errorf("no kernel %s in %s; the kernels are %s", r.Kernel, where, strings.Join(slices.Compact(names), ", "))
	}
	return strings.Join(texts, "\n"), nil
}

func heading(source gen.Source) string {
	k := source.Kernel
	return fmt.Sprintf("%s: kernel %s%s\n", place(source, k.IR.Pos), k.Func.Name(), typeArguments(k))
}

func typeArguments(k *frontend.Kernel) string {
	var text strings.Builder
	for _, t := range k.TypeArgs {
		fmt.Fprintf(&text, "[%s]", types.TypeString(t, types.RelativeTo(k.Func.Pkg())))
	}
	return text.String()
}
