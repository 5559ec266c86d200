package frontend

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

const (
	directivePrefix = "//volley:"
	kernelDirective = directivePrefix + "kernel"
	maxGroupItems   = 4096
)

// A directive is the options of a //volley:kernel line.
type directive struct {
	reduce string
	alongX bool
	types  []string
	group  [3]int
}

// parseDirective parses a comment that starts with directivePrefix.
func parseDirective(comment string) (directive, error) {
	comment, _, _ = strings.Cut(comment[len("//"):], "//")
	words := strings.Fields("//" + comment)
	if words[0] != kernelDirective {
		return directive{}, fmt.Errorf("unknown directive %q; write %s", words[0], kernelDirective)
	}
	var d directive
	seen := map[string]bool{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		if seen[key] {
			return directive{}, fmt.Errorf("%s= is given twice; keep one", key)
		}
		seen[key] = true
		if err := d.set(key, value); err != nil {
			return directive{}, err
		}
	}
	if d.alongX && d.reduce == "" {
		return directive{}, errors.New("along=X needs a reduction; add reduce=sum or another")
	}
	return d, nil
}

func (d *directive) set(key, value string) error {
	switch key {
	case "reduce":
		if d.reduce = value; !token.IsIdentifier(value) {
			return fmt.Errorf("bad value %q for reduce=; write sum, min, max, argmin, argmax or the name of a function of this package", value)
		}
	case "along":
		if d.alongX = true; value != "X" {
			return fmt.Errorf("bad value %q for along=; write along=X, and put the axis to reduce first", value)
		}
	case "types":
		for name := range strings.SplitSeq(value, ",") {
			if !token.IsIdentifier(name) || slices.Contains(d.types, name) {
				return fmt.Errorf("bad value %q for types=; list each type once, without spaces, as in types=float32,float64", value)
			}
			d.types = append(d.types, name)
		}
	case "group":
		return d.setGroup(value)
	default:
		return fmt.Errorf("unknown option %q; the options are reduce=, along=, group= and types=", key)
	}
	return nil
}

func (d *directive) setGroup(value string) error {
	d.group = [3]int{1, 1, 1}
	items := uint64(1)
	for axis, text := range strings.Split(value, "x") {
		size, err := strconv.ParseUint(text, 10, 31)
		if axis == len(d.group) || size == 0 || errors.Is(err, strconv.ErrSyntax) {
			return fmt.Errorf("bad value %q for group=; write one to three positive sizes, X first, as in group=16x16", value)
		}
		if items *= size; items > maxGroupItems {
			return fmt.Errorf("group=%s is too large: the limit is %d items; use a smaller group", value, maxGroupItems)
		}
		d.group[axis] = int(size)
	}
	return nil
}
