package ir

import (
	"fmt"
	"strings"
)

// String prints the function, numbering values and constructs in order of appearance.
func (f *Func) String() string {
	p := printer{names: map[*Node]string{}}
	fmt.Fprintf(&p.text, "func(%s) {\n", p.define(f.Params))
	p.body(f.Body, "  ")
	return p.text.String() + "}\n"
}

// String prints the kernel's tables and functions.
func (k *Kernel) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "kernel %s\n", k.Name)
	for i, s := range k.Scalars {
		fmt.Fprintf(&text, "arg%d: %s %v\n", i, s.Name, s.Type)
	}
	for i, b := range k.Buffers {
		fmt.Fprintf(&text, "buf%d: %s, elements of %d bytes%s\n", i, b.Name, b.ElemSize,
			[...]string{Local: fmt.Sprintf(", %d local", b.Count), Private: fmt.Sprintf(", %d private", b.Count)}[b.Space])
	}
	for i, s := range k.Sites {
		fmt.Fprintf(&text, "site%d: line %d %q\n", i, s.Pos.Line, s.Format)
	}
	text.WriteString(k.Func.String())
	if k.Reduction != nil {
		fmt.Fprintf(&text, "combine %v", k.Reduction.Combine)
	}
	return text.String()
}

type printer struct {
	text           strings.Builder
	names          map[*Node]string
	values, labels int
}

func (p *printer) define(nodes []*Node) string {
	list := make([]string, len(nodes))
	for i, n := range nodes {
		p.names[n] = fmt.Sprintf("v%d", p.values)
		p.values++
		list[i] = p.names[n] + " " + n.Type.String()
	}
	return strings.Join(list, ", ")
}

func (p *printer) name(n *Node) string {
	switch n.Op {
	case Const:
		switch {
		case n.Type == Bool:
			return fmt.Sprint(n.Imm != 0)
		case n.Type.IsFloat():
			return fmt.Sprint(FloatValue(n.Type, n.Imm))
		}
		return fmt.Sprint(n.Int())
	case Arg, Len, Cap, Address:
		return fmt.Sprintf("%v%d", n.Op, n.Imm)
	case Item, Size, Origin, InGroup, Group:
		return n.Op.String() + [...]string{".X", ".Y", ".Z", LaneAxis: ".lane"}[n.Imm]
	}
	if name, ok := p.names[n]; ok {
		return name
	}
	return "undefined"
}

func (p *printer) body(body []*Node, indent string) {
	for _, n := range body {
		p.text.WriteString(indent + p.line(n))
		if n.Op.IsConstruct() {
			p.text.WriteString(" {\n")
			p.body(n.Body, indent+"  ")
			if n.Op == If {
				p.text.WriteString(indent + "} else {\n")
				p.body(n.Else, indent+"  ")
			}
			p.text.WriteString(indent + "}")
		}
		p.text.WriteByte('\n')
	}
}

func (p *printer) line(n *Node) string {
	var words []string
	if n.Type != Void {
		words = append(words, p.define([]*Node{n}), "=")
	} else if len(n.Results) > 0 {
		words = append(words, p.define(n.Results), "=")
	}
	words = append(words, n.Op.String())
	switch {
	case n.Op.IsConstruct():
		p.names[n] = fmt.Sprintf("L%d", p.labels)
		p.labels++
		words = append(words, p.names[n])
		if len(n.Params) > 0 {
			words = append(words, "("+p.define(n.Params)+")")
		}
	case n.Op == Accumulate, n.Op == Atomic:
		words = append(words, n.Combine.String(), fmt.Sprintf("buf%d", n.Imm))
	case n.Op.IsAccess():
		words = append(words, fmt.Sprintf("buf%d", n.Imm))
	case n.IsRetry():
		words = append(words, "retry")
	case n.Op == Check:
		words = append(words, fmt.Sprintf("site%d", n.Imm))
	case n.Target != nil:
		words = append(words, p.name(n.Target))
	}
	for _, arg := range n.Args {
		words = append(words, p.name(arg))
	}
	if n.Safe {
		words = append(words, "safe")
	}
	return strings.Join(words, " ")
}
