package frontend

import (
	"go/ast"
	"go/token"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// An exit is a return, or a branch statement with its label, if it has one.
type exit struct {
	token token.Token
	label string
}

// bindExit says how to take a kind of branch, with the label or without, until
// the function that it returns is called.
func (l *lowerer) bindExit(kind token.Token, label string, take func()) (unbind func()) {
	exits := l.frame.exits
	outer := exits[exit{token: kind}]
	exits[exit{token: kind}], exits[exit{kind, label}] = take, take
	return func() { exits[exit{token: kind}] = outer }
}

func (l *lowerer) branchStmt(s *ast.BranchStmt) {
	to := exit{token: s.Tok}
	if s.Label != nil {
		to.label = s.Label.Name
	}
	l.jump(to)
}

func (l *lowerer) jump(to exit) {
	if take := l.frame.exits[to]; take != nil {
		take()
		return
	}
	l.leaveRangeFunc(to)
}

// unlabel separates a statement from its labels.
func unlabel(s ast.Stmt) ([]string, ast.Stmt) {
	var labels []string
	for {
		labelled, ok := s.(*ast.LabeledStmt)
		if !ok {
			return labels, s
		}
		labels, s = append(labels, labelled.Label.Name), labelled.Stmt
	}
}

// A section is the statements from one target of a goto up to the next.
type section struct {
	labels   []string
	list     []ast.Stmt
	repeated bool // some goto comes back to it
	skipped  bool // some goto passes over it
}

// statements lowers a block, whose labels may be the targets of gotos.
func (l *lowerer) statements(list []ast.Stmt) {
	sections := splitSections(list)
	if len(sections) == 1 {
		l.inOrder(list)
		return
	}
	wanted := l.newSlot(ir.I32)
	l.setInt(wanted, 0)
	l.sections(sections, 0, wanted)
}

// splitSections cuts a block at the targets of gotos. The first section has no labels.
func splitSections(list []ast.Stmt) []section {
	labelled := map[string]int{} // the number of the statement
	for i, s := range list {
		labels, _ := unlabel(s)
		for _, label := range labels {
			labelled[label] = i
		}
	}
	if len(labelled) == 0 {
		return []section{{list: list}}
	}
	isTarget, repeated, skipped := map[int]bool{}, map[int]bool{}, map[int]bool{}
	for from, s := range list {
		for _, label := range gotoLabels(s) {
			if to, ok := labelled[label]; ok {
				isTarget[to], repeated[to] = true, repeated[to] || to <= from
				for between := from + 1; between < to; between++ {
					skipped[between] = true
				}
			}
		}
	}
	sections := []section{{}}
	for i, s := range list {
		if isTarget[i] {
			labels, _ := unlabel(s)
			sections = append(sections, section{labels: labels, repeated: repeated[i], skipped: skipped[i]})
		}
		last := &sections[len(sections)-1]
		last.list = append(last.list, s)
	}
	return sections
}

func gotoLabels(s ast.Stmt) []string {
	var labels []string
	ast.Inspect(s, func(n ast.Node) bool {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			labels = append(labels, branch.Label.Name)
		}
		_, isExpr := n.(ast.Expr) // only a function literal holds statements, and its labels are its own
		return !isExpr
	})
	return labels
}

// sections lowers the sections from number i on. A goto records the section
// that it wants. It then leaves its own, and those between pass it on; or it
// repeats a loop that holds the wanted section and all later ones.
func (l *lowerer) sections(all []section, i int, wanted *slot) {
	bind := func(to int, take func()) {
		for _, label := range all[to].labels {
			l.frame.exits[exit{token.GOTO, label}] = func() {
				l.setInt(wanted, to)
				take()
			}
		}
	}
	rest := func() {
		if i == len(all)-1 {
			l.inOrder(all[i].list)
			return
		}
		l.block(func(leave func()) {
			for later := i + 1; later < len(all); later++ {
				bind(later, leave)
			}
			if all[i].skipped {
				l.branch(l.Op(ir.Lt, l.Int(ir.I32, int64(i)), l.get(wanted).node), leave, nil)
			}
			l.inOrder(all[i].list)
		})
		l.sections(all, i+1, wanted)
	}
	if !all[i].repeated {
		rest()
		return
	}
	l.loop(func(leave func()) {
		l.block(func(repeat func()) {
			bind(i, repeat)
			if rest(); !l.Terminated() {
				leave()
			}
		})
	})
}
