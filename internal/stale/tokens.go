package stale

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// A word is a token of Go source.
type word struct {
	kind   token.Token
	text   string
	offset int
	depth  int // of brackets around it; a bracket is outside itself
}

type words []word

// tokenize returns the tokens that carry meaning. Of the comments, these are
// Volley's directives before a function. Separators before a closing bracket,
// which come and go with the layout, are left out.
func tokenize(source []byte) words {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, nil, scanner.ScanComments)
	var directives words
	all, depth := make(words, 0, len(source)/4), 0
	for {
		pos, kind, text := s.Scan()
		w := word{kind, text, file.Offset(pos), depth}
		if kind.IsOperator() {
			w.text = kind.String()
		}
		switch kind {
		case token.EOF:
			return all
		case token.COMMENT:
			if strings.HasPrefix(text, "//volley:") {
				w.text = strings.Join(strings.Fields(text), " ")
				directives = append(directives, w)
			}
			continue
		case token.FUNC:
			all = append(all, directives...)
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
			w.depth = depth
			if last := all.at(len(all) - 1); last == token.COMMA || last == token.SEMICOLON {
				all = all[:len(all)-1]
			}
		}
		all, directives = append(all, w), nil
	}
}

// at returns the kind of word i, or EOF.
func (ws words) at(i int) token.Token {
	if i < 0 || i >= len(ws) {
		return token.EOF
	}
	return ws[i].kind
}

// cut splits ws round the first word of a kind that is in no brackets of theirs.
func (ws words) cut(kind token.Token) (before, after words, found bool) {
	i := slices.IndexFunc(ws, func(w word) bool { return w.kind == kind && w.depth == ws[0].depth })
	if i < 0 {
		return ws, nil, false
	}
	return ws[:i], ws[i+1:], true
}

// split cuts ws at every such word, and leaves out empty parts.
func (ws words) split(kind token.Token) (parts []words) {
	for len(ws) > 0 {
		var part words
		if part, ws, _ = ws.cut(kind); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// cutBraces splits ws before the braces that end it, if any do.
func (ws words) cutBraces() (before, braces words) {
	last := len(ws) - 1
	for i := last - 1; i >= 0 && ws[last].kind == token.RBRACE; i-- {
		if ws[i].depth == ws[last].depth {
			return ws[:i], ws[i:]
		}
	}
	return ws, nil
}
