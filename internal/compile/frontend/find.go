package frontend

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A markedFunc is a function with a well-formed kernel directive.
type markedFunc struct {
	decl      *ast.FuncDecl
	directive directive
	splits    []Split
	pos       token.Pos // of the directive
}

// findKernels parses a matched package and returns its marked functions.
func (p *program) findKernels(src *source) []markedFunc {
	p.parse(src)
	p.refuseKernelsOutsideBuild(src)
	if len(src.syntax) > 0 {
		p.refusals = append(p.refusals, src.syntax...)
		return nil
	}
	var marked []markedFunc
	for _, file := range src.files {
		inFile := p.markedFuncs(file)
		if len(inFile) > 0 && p.isConstrained(file) {
			p.refuseConstrained(inFile)
			continue
		}
		marked = append(marked, inFile...)
	}
	if len(marked) > 0 {
		p.refuseCgo(src)
	}
	return marked
}

func (p *program) markedFuncs(file *ast.File) []markedFunc {
	documented := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			documented[fn.Doc] = fn
		}
	}
	var marked []markedFunc
	for _, group := range file.Comments {
		fn, seen := documented[group], false
		for _, comment := range group.List {
			if fn != nil && isSpacedDirective(comment.Text) {
				p.refuse(comment.Pos(), "a directive has no space after the slashes; write %s", kernelDirective)
			}
			if !strings.HasPrefix(comment.Text, directivePrefix) || IsSplitDirective(comment.Text) {
				continue
			}
			switch d, err := parseDirective(comment.Text); {
			case err != nil:
				p.refuse(comment.Pos(), "%v", err)
			case fn == nil:
				p.refuse(comment.Pos(), "misplaced directive; put it directly above a top-level function, with no blank line between")
			case seen:
				p.refuse(comment.Pos(), "%s has two directives; put all options on one line", fn.Name.Name)
			default:
				marked = append(marked, markedFunc{fn, d, p.splits(group, true), comment.Pos()})
			}
			seen = true
		}
		if !seen {
			p.splits(group, false)
		}
	}
	return marked
}

// isSpacedDirective reports whether a comment would be a directive but for one space.
func isSpacedDirective(comment string) bool {
	rest, spaced := strings.CutPrefix(comment, "// ")
	_, err := parseDirective("//" + rest)
	return spaced && err == nil
}

// refuseKernelsOutsideBuild looks for kernels in tests and in files for other platforms.
func (p *program) refuseKernelsOutsideBuild(src *source) {
	names := slices.Collect(maps.Keys(p.overlay))
	entries, _ := os.ReadDir(src.listed.Dir) // a package may exist only in the overlay
	for _, entry := range entries {
		names = append(names, filepath.Join(src.listed.Dir, entry.Name()))
	}
	for _, name := range names {
		isTest := filepath.Dir(name) == src.listed.Dir && strings.HasSuffix(name, "_test.go")
		isIgnored := slices.Contains(src.listed.IgnoredFiles, name) && strings.HasSuffix(name, ".go")
		if !isTest && !isIgnored {
			continue
		}
		if text, err := p.read(name); err != nil || !bytes.Contains(text, []byte(kernelDirective)) {
			continue
		}
		file, _ := p.parseFile(name)
		switch {
		case file == nil || slices.Contains(buildTags(file), "ignore"):
		case isTest:
			for _, fn := range p.markedFuncs(file) {
				p.refuse(fn.pos, "a kernel cannot be in a test file; move %s to a file that does not end in _test.go", fn.decl.Name.Name)
			}
		default:
			p.refuseConstrained(p.markedFuncs(file))
		}
	}
}

func (p *program) refuseConstrained(marked []markedFunc) {
	for _, fn := range marked {
		p.refuse(fn.pos, "a kernel cannot be in a file with build constraints; move %s to a file that every platform builds", fn.decl.Name.Name)
	}
}

// isConstrained reports whether some platform leaves file out, by its name or its tags.
func (p *program) isConstrained(file *ast.File) bool {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	byName, _ := nowhere.MatchFile(filepath.Split(p.position(file.Package).Filename))
	return !byName || slices.ContainsFunc(buildTags(file), func(tag string) bool { return !strings.HasPrefix(tag, "go1.") })
}

// buildTags returns the tags that a file's //go:build line mentions.
func buildTags(file *ast.File) []string {
	var tags []string
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				return tags
			}
			if expr, err := constraint.Parse(comment.Text); err == nil {
				expr.Eval(func(tag string) bool { tags = append(tags, tag); return true })
			}
		}
	}
	return tags
}

func (p *program) refuseCgo(src *source) {
	for _, file := range src.files {
		for _, spec := range file.Imports {
			if spec.Path.Value == `"C"` {
				p.refuse(spec.Pos(), "a package that uses cgo cannot hold Go assembly; move the kernels to a package of their own")
			}
		}
	}
}
