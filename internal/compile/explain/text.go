package explain

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Text lays reports out for a person.
func Text(reports []Report) string {
	var text strings.Builder
	for i, r := range reports {
		if i > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "%s: kernel %s", r.where(), r.Kernel)
		if r.Constraint != "" {
			fmt.Fprintf(&text, ", in builds for %q", r.Constraint)
		}
		text.WriteString("\n" + r.Stage)
		if r.Summary != nil {
			r.write(&text)
		}
	}
	return text.String()
}

func (s *Summary) write(text *strings.Builder) {
	for _, b := range s.Buffers {
		b.write(text)
	}
	var remaining, covered, gangs, splits table
	for _, c := range s.Checks {
		t := &remaining
		if c.Covered {
			t = &covered
		}
		t.add(c.Requirement, c.where(), strconv.Quote(c.Message))
	}
	for _, g := range s.Gangs {
		gangs.add(g.size()+map[int]string{1: "; launches also time a rival", 2: "; launches also time two rivals"}[g.Rivals], g.ISA)
	}
	for _, split := range s.Splits {
		splits.add(split.Why, split.Word)
	}
	remaining.writeOrNone(text, "checks in the fast body:")
	covered.writeOrNone(text, "checks that the interior test covers:")
	gangs.write(text, "gangs:")
	splits.writeOrNone(text, "slices that travel in a cluster:")
}

func (b Buffer) write(text *strings.Builder) {
	var accesses table
	var uses []string
	for _, a := range b.Accesses {
		if a.BordersOnly {
			a.Pattern += ", at borders only"
		}
		accesses.add(a.Element, a.where(), a.Use, a.Pattern)
		addOnce(&uses, a.Use)
	}
	if b.Space != "global" {
		b.Name += " (" + b.Space + ")"
	}
	accesses.write(text, b.Name+": "+cmp.Or(strings.Join(uses, " and "), "no element is touched"))
}

func (g Gang) size() string {
	switch {
	case g.Along > 0:
		return fmt.Sprintf("1 item, with %d lanes along its row", g.Along)
	case g.Rows > 1:
		return fmt.Sprintf("%d by %d items", g.Lanes, g.Rows)
	case g.Lanes > 1:
		return fmt.Sprintf("%d items", g.Lanes)
	}
	return "1 item, as scalar code looks faster"
}

// maxExamples bounds the expressions for one label, as an unrolled loop makes many.
const maxExamples = 3

// A table groups expressions under labels, whose cells are separated by tabs.
type table struct {
	labels   []string
	examples map[string][]string
}

func (t *table) add(example string, cells ...string) {
	label := strings.Join(cells, "\t")
	if t.examples == nil {
		t.examples = map[string][]string{}
	}
	if t.examples[label] == nil {
		t.labels = append(t.labels, label)
	}
	t.examples[label] = append(t.examples[label], example)
}

func (t *table) writeOrNone(text *strings.Builder, title string) {
	if len(t.labels) == 0 {
		title += " none"
	}
	t.write(text, title)
}

func (t *table) write(text *strings.Builder, title string) {
	fmt.Fprintf(text, "\n  %s\n", title)
	columns := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, label := range t.labels {
		examples := t.examples[label]
		if extra := len(examples) - maxExamples; extra > 1 {
			examples = append(examples[:maxExamples], fmt.Sprintf("and %d more", extra))
		}
		for _, example := range examples {
			_, _ = fmt.Fprintf(columns, "    %s\t%s\n", label, example) // a Builder never fails
			label = strings.Repeat("\t", strings.Count(label, "\t"))
		}
	}
	_ = columns.Flush()
}
