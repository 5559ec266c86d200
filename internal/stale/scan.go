package stale

import (
	"go/token"
	"hash"
	"hash/fnv"
	"slices"
	"strings"
)

// Found is a declaration in a file. Its File is not set.
type Found struct {
	Declaration
	Offset int // at or before its name, and after that of the one before
}

// Scan returns the package-level declarations of a Go file, in order.
//
// A hash covers what can change a kernel: a function and its directives, a type,
// a constant and those before it that iota or repetition makes it depend on, and
// the type of a variable. An imported package stands as its path. A function is
// found twice: its signature alone at its keyword, and all of it at its name.
func Scan(source []byte) []Found {
	s := fileScan{imports: map[string]string{}}
	for _, decl := range tokenize(source).split(token.SEMICOLON) {
		switch decl[0].kind {
		case token.FUNC, token.COMMENT:
			s.function(decl)
		case token.IMPORT, token.CONST, token.TYPE, token.VAR:
			s.group(decl[:1], decl[1:])
		}
	}
	return s.found
}

type fileScan struct {
	imports map[string]string // by name
	found   []Found
}

// A digest is a running hash of tokens.
type digest struct {
	hash.Hash64
	length int
}

func (s *fileScan) digest(parts ...words) *digest {
	return s.extend(&digest{Hash64: fnv.New64a()}, parts...)
}

func (s *fileScan) extend(d *digest, parts ...words) *digest {
	var text []byte
	for _, part := range parts {
		for i, w := range part {
			if part.at(i+1) == token.PERIOD {
				text = append(text, s.imports[w.text]...)
			}
			text = append(append(text, w.text...), 0)
		}
	}
	n, _ := d.Write(text) // a hash takes everything
	d.length += n
	return d
}

func (s *fileScan) declare(name string, offset int, d *digest) {
	s.found = append(s.found, Found{Declaration{Name: name, Length: d.length, Hash: d.Sum64()}, offset})
}

func (s *fileScan) function(decl words) {
	_, rest, _ := decl.cut(token.FUNC)
	header, _ := rest.cutBraces()
	var receiver string
	if rest.at(0) == token.LPAREN {
		var params words
		params, rest, _ = rest.cut(token.RPAREN)
		for i := 0; i < len(params) && params[i].kind != token.LBRACK; i++ {
			if params[i].kind == token.IDENT {
				receiver = params[i].text + "."
			}
		}
	}
	if len(rest) > 0 {
		s.declare("the signature of "+receiver+rest[0].text, decl[0].offset, s.digest(header))
		s.declare(receiver+rest[0].text, rest[0].offset, s.digest(decl))
	}
}

// group scans the one specification after a keyword, or the several in parentheses.
func (s *fileScan) group(keyword, body words) {
	if body.at(0) == token.LPAREN && len(body) > 1 {
		body = body[1 : len(body)-1]
	}
	soFar := s.digest(keyword)
	for _, spec := range body.split(token.SEMICOLON) {
		head, values, hasValues := spec.cut(token.ASSIGN)
		d := s.digest(keyword)
		switch keyword[0].kind {
		case token.IMPORT:
			s.imports[importName(spec)] = spec[len(spec)-1].text
			continue
		case token.TYPE:
			s.extend(d, spec)
		case token.CONST:
			s.extend(soFar, spec)
			if s.extend(d, spec); !hasValues || slices.ContainsFunc(values, func(w word) bool { return w.text == "iota" }) {
				d = soFar
			}
		case token.VAR:
			if s.extend(d, head); len(head) == 2*len(names(spec))-1 {
				for _, value := range values.split(token.COMMA) {
					s.extend(d, arrayType(value)...)
				}
			}
		}
		for _, name := range names(spec) {
			s.declare(name.text, name.offset, d)
		}
	}
}

// names returns the names that a specification declares.
func names(spec words) (list words) {
	for i := 0; spec.at(i) == token.IDENT; i += 2 {
		if list = append(list, spec[i]); spec.at(i+1) != token.COMMA {
			break
		}
	}
	return list
}

// importName returns the name of an import, guessing the package's own from its path.
func importName(spec words) string {
	if len(spec) > 1 {
		return spec[0].text
	}
	elements := strings.Split(strings.Trim(spec[0].text, "\"`"), "/")
	name := elements[len(elements)-1]
	if len(elements) > 1 && len(name) > 1 && strings.TrimRight(name, "0123456789") == "v" {
		return elements[len(elements)-2]
	}
	return name
}

// arrayType returns the parts of a variable's initial value that decide its
// type, if the value is an array literal. Generated code slices such a variable,
// which hides its length from the Go compiler; any other change of type fails to compile.
func arrayType(value words) []words {
	if value.at(0) == token.AND {
		value = value[1:]
	}
	typ, braces := value.cutBraces()
	if typ.at(0) != token.LBRACK || typ.at(1) == token.RBRACK || len(braces) == 0 {
		return nil
	}
	parts := []words{typ}
	if typ.at(1) == token.ELLIPSIS {
		for _, element := range braces[1 : len(braces)-1].split(token.COMMA) {
			if key, _, keyed := element.cut(token.COLON); keyed {
				parts = append(parts, key)
			}
			parts = append(parts, braces[:1]) // one token for each element
		}
	}
	return parts
}
