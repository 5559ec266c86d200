package gen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/stale"
)

// declarations identifies what a kernel was made from, within its package's module.
func declarations(tree *stale.Tree, pkg *frontend.Package, k *frontend.Kernel) ([]stale.Declaration, error) {
	offsets := map[string][]int{}
	for _, use := range k.Uses {
		pos := pkg.Fset.PositionFor(use, false)
		offsets[pos.Filename] = append(offsets[pos.Filename], pos.Offset)
	}
	var list []stale.Declaration
	for file := range offsets {
		if !inModule(cmp.Or(pkg.ModuleDir, pkg.Dir), file) {
			continue
		}
		found, err := tree.Declared(file)
		if err != nil {
			return nil, err
		}
		name, err := filepath.Rel(pkg.Dir, file)
		if err != nil {
			return nil, err
		}
		for _, offset := range offsets[file] {
			after := sort.Search(len(found), func(i int) bool { return found[i].Offset > offset })
			if after == 0 {
				return nil, fmt.Errorf("%s changed while it was being compiled", name)
			}
			d := found[after-1].Declaration
			d.File = filepath.ToSlash(name)
			list = append(list, d)
		}
	}
	for survey := range k.Surveys {
		name, err := filepath.Rel(pkg.Dir, survey.Dir)
		if err == nil && inModule(cmp.Or(pkg.ModuleDir, pkg.Dir), filepath.Join(survey.Dir, "*.go")) {
			if pkg.Scope != frontend.Ordinary && survey.Dir == pkg.Dir {
				survey.Survey = survey.WithTests()
			}
			d := tree.Answer(survey.Dir, survey.Survey)
			d.File = filepath.ToSlash(name)
			list = append(list, d)
		}
	}
	slices.SortFunc(list, func(a, b stale.Declaration) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(list), nil
}

// inModule reports whether a file belongs to the module at root, rather than to
// one that is nested, vendored or cached there.
func inModule(root, file string) bool {
	rel, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	for dir := filepath.Dir(rel); dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(root, dir, "go.mod")); err == nil || dir == "vendor" || strings.Contains(dir, "@") {
			return false
		}
	}
	return true
}
