package stale

import (
	"go/token"
	"strings"
)

// A Survey asks about a whole package, where a new declaration may matter as much
// as an edit. It is the Name of a Declaration whose File is the package's folder.
type Survey string

const (
	meaningPrefix  = "the meaning of "
	mentionsPrefix = "the code that mentions "
	testsSuffix    = ", tests included,"
)

// Meaning covers the declarations of a name, such as "min" or "T.m". Usually there are none.
func Meaning(name string) Survey { return Survey(meaningPrefix + name) }

// Mentions covers every declaration in which an identifier appears, initial values included.
func Mentions(name string) Survey { return Survey(mentionsPrefix + name) }

// WithTests also covers the package's test files.
func (s Survey) WithTests() Survey { return s + testsSuffix }

// Answer takes a survey of the package in a folder. File is not set.
func (t *Tree) Answer(dir string, s Survey) Declaration {
	d, _ := t.survey(dir, s)
	return d
}

func isSurvey(name string) bool {
	return strings.HasPrefix(name, meaningPrefix) || strings.HasPrefix(name, mentionsPrefix)
}

// survey also reports whether the answer is known, which it is not if the source is missing or newer than the program.
func (t *Tree) survey(dir string, s Survey) (d Declaration, known bool) {
	question, tests := strings.CutSuffix(string(s), testsSuffix)
	f := t.folder(scope{dir, tests})
	if name, ok := strings.CutPrefix(question, meaningPrefix); ok {
		d = f.meanings()[name]
	} else {
		d = f.mentions()[strings.TrimPrefix(question, mentionsPrefix)]
	}
	d.Name = string(s)
	return d, f.complete
}

// totals answer one kind of survey for every name. They add up hashes, so that moving a declaration changes nothing.
type totals map[string]Declaration

func (t totals) add(name string, length int, hash uint64) {
	t[name] = Declaration{Length: t[name].Length + length, Hash: t[name].Hash + hash}
}

func meaningsIn(files []*sourceFile) totals {
	t := totals{}
	for _, f := range files {
		for _, found := range f.declared {
			t.add(found.Name, found.Length, found.Hash)
		}
	}
	return t
}

func mentionsIn(files []*sourceFile) totals {
	t := totals{}
	for _, f := range files {
		for _, decl := range tokenize(f.text).split(token.SEMICOLON) {
			d, seen := new(fileScan).digest(decl), map[string]bool{}
			for _, w := range decl {
				if w.kind == token.IDENT && !seen[w.text] {
					seen[w.text] = true
					t.add(w.text, d.length, d.Sum64())
				}
			}
		}
	}
	return t
}
