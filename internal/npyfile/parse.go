package npyfile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A parser reads the Python dictionary in a header. After an error its text is empty.
type parser struct {
	text string
	err  error
}

func parse(text string) (*Header, error) {
	p, h, seen := parser{text: text}, new(Header), map[string]bool{}
	p.list("{", "}", func() {
		key := p.quoted()
		p.expect(":")
		switch seen[key] = true; key {
		case "descr":
			if p.take("[") {
				p.fail(errors.New("its elements are records; save each field in a file of its own"))
			}
			p.fail(h.setType(p.quoted()))
		case "fortran_order":
			if h.Fortran = p.take("True"); !h.Fortran {
				p.expect("False")
			}
		case "shape":
			h.Shape = p.shape()
		default:
			p.fail(fmt.Errorf("the header has the unknown key %.40q", key))
		}
	})
	if strings.TrimSpace(p.text) != "" {
		p.unexpected("the end")
	}
	if len(seen) != 3 {
		p.fail(errors.New("the header lacks one of descr, fortran_order and shape"))
	}
	return h, p.err
}

func (p *parser) shape() []int {
	shape := []int{}
	p.list("(", ")", func() {
		rest := strings.TrimLeft(p.text, "0123456789")
		n, err := strconv.Atoi(p.text[:len(p.text)-len(rest)])
		if errors.Is(err, strconv.ErrRange) {
			p.fail(errors.New("the header claims an axis longer than the file or any memory holds"))
			return
		} else if err != nil {
			p.unexpected("the length of an axis")
			return
		}
		p.text = strings.TrimPrefix(rest, "L") // Python 2 wrote its long integers so
		if shape = append(shape, n); len(shape) > MaxAxes {
			p.fail(fmt.Errorf("the header has more than %d axes", MaxAxes))
		}
	})
	return shape
}

// list reads items with commas between them, and perhaps after the last.
func (p *parser) list(open, end string, item func()) {
	p.expect(open)
	for p.err == nil && !p.take(end) {
		if item(); !p.take(",") {
			p.expect(end)
			return
		}
	}
}

func (p *parser) quoted() string {
	for _, quote := range []string{"'", `"`} {
		if p.take(quote) {
			if inside, rest, closed := strings.Cut(p.text, quote); closed {
				p.text = rest
				return inside
			}
			break
		}
	}
	p.unexpected("a string")
	return ""
}

// take skips any space, and then a token if it is next.
func (p *parser) take(token string) (found bool) {
	p.text, found = strings.CutPrefix(strings.TrimLeft(p.text, " \t\r\n"), token)
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.unexpected(strconv.Quote(token))
	}
}

func (p *parser) unexpected(wanted string) {
	p.fail(fmt.Errorf("the header is malformed: it has %.20q in place of %s", p.text, wanted))
}

func (p *parser) fail(err error) {
	if p.err = cmp.Or(p.err, err); p.err != nil {
		p.text = ""
	}
}
