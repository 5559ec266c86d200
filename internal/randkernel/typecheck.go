package randkernel

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/packages"
)

// imports holds the packages that a random kernel may use.
type imports map[string]*types.Package

func (m imports) Import(path string) (*types.Package, error) {
	if m[path] == nil {
		return nil, fmt.Errorf("no package %s", path)
	}
	return m[path], nil
}

var loadImports = sync.OnceValues(func() (imports, error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, libraries...)
	m := imports{}
	for _, p := range loaded {
		m[p.PkgPath] = p.Types
	}
	return m, err
})

// typeCheck reports whether source is valid Go.
func typeCheck(source string) error {
	importer, err := loadImports()
	if err != nil {
		return err
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "sample.go", source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	_, err = (&types.Config{Importer: importer}).Check("main", files, []*ast.File{file}, nil)
	return err
}
