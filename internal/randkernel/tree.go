package randkernel

import (
	"fmt"
	"go/format"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A node is a piece of source: its text, or else its parts. Only values and
// statements may be replaced when shrinking; the rest keeps a kernel race-free
// and finite.
type node struct {
	text      string
	parts     []*node
	value     *goType
	statement bool
}

func text(format string, args ...any) *node { return &node{text: fmt.Sprintf(format, args...)} }

func join(parts ...*node) *node { return &node{parts: parts} }

func (n *node) String() string {
	var source strings.Builder
	n.walk(func(part *node) { source.WriteString(part.text) })
	return source.String()
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, part := range n.parts {
		part.walk(visit)
	}
}

// settings are what the checker must know beyond a kernel's code.
type settings struct {
	seed     uint64 // of the inputs
	axes     int
	portable bool // the plain function gives the same bits
}

const settingsFormat = "// seed %d, axes %d, portable %t\n"

func parseSettings(source string) (s settings, err error) {
	if _, err = fmt.Sscanf(source, settingsFormat, &s.seed, &s.axes, &s.portable); err != nil {
		err = fmt.Errorf("reading the settings on a kernel's first line: %w", err)
	}
	return s, err
}

// A Kernel is a random kernel. The names that it declares all start with "sample".
type Kernel struct {
	settings
	directive, result string
	group             [3]int
	body              *node
	helpers           []*node // a helper comes after those that it calls
}

var (
	labelPattern  = regexp.MustCompile(`L\d+:`)
	helperPattern = regexp.MustCompile(`sample\w+`)
	// A parameter is one of the ints that give the geometry, or is named for a role and a type.
	paramPattern = regexp.MustCompile(`\b(?:[whn]|x0|y0|plane|gap|([a-z]+)(Bool|(?:Int|Uint|Float)\d*)(?:_\d+)?)\b`)
)

// libraries are the packages that a kernel may use.
var libraries = []string{"encoding/binary", "math", "math/bits", modulePath, modulePath + "/vatomic"}

// maxGroupItems is the length of each array in Local memory.
const maxGroupItems = 128

// Source returns a Go file that holds the kernel, with the parameters, helpers and
// labels that it uses.
func (k *Kernel) Source() string {
	body := k.body.String()
	_, params := parameters(body)
	code := fmt.Sprintf("//volley:kernel %s\nfunc sample(it volley.Item, %s) %s {\n%s}\n", k.directive, params, k.result, body)
	for _, helper := range slices.Backward(k.helpers) {
		if declaration := helper.String(); strings.Contains(code, helperPattern.FindString(declaration)) {
			code += "\n" + declaration + "\n"
		}
	}
	code = labelPattern.ReplaceAllStringFunc(code, func(label string) string {
		if strings.Contains(code, strings.TrimSuffix(label, ":")+"\n") {
			return label
		}
		return ""
	})
	imports := ""
	for _, library := range libraries {
		if strings.Contains(code, path.Base(library)+".") {
			imports += strconv.Quote(library) + "\n"
		}
	}
	return formatted(fmt.Sprintf(settingsFormat+"\npackage main\n\nimport (\n%s)\n\n%s", k.seed, k.axes, k.portable, imports, code))
}

// formatted leaves a syntax error for the type checker to report.
func formatted(source string) string {
	if pretty, err := format.Source([]byte(source)); err == nil {
		return string(pretty)
	}
	return source
}

// parameters lists those that code mentions, as arguments and as declarations.
// Those in Local memory, which are not passed, come last.
func parameters(code string) (args, params string) {
	local := ""
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paramPattern.FindAllString(code, -1)))) {
		match := paramPattern.FindStringSubmatch(name)
		role, typeName := match[1], strings.ToLower(match[2])
		switch {
		case role == "":
			typeName = "int"
		case role == "share":
			local += fmt.Sprintf("%s volley.Local[[%d]%s], ", name, maxGroupItems, typeName)
			continue
		case roles[role] != nil:
			typeName = "[]" + typeName
		}
		args += name + ", "
		params += name + " " + typeName + ", "
	}
	return args, params + local
}
