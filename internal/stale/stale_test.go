package stale

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const original = `package p

import (
	"example.com/m/shapes/v2"
	fast "example.com/m/quick"
)

const k = 1

const (
	first = iota
	second
	alone = 7
	third
	unused = 9
)

type (
	point struct{ x, y float32 }
	other int
)

var (
	gain   float32 = 2
	scale          = 1.5
	table          = [...]int{1, 2, 3}
	a, b           = 1, [4]struct{ v int }{}
)

// saxpy scales.
//
//volley:kernel reduce=sum
func saxpy(i int) int {
	return len(` + "`raw\nstring`" + `) + fast.F(i) + shapes.N
}

func (p *point) norm() float32 { return p.x }

func (q list[T]) norm() {}

func bystander() {}
`

var used = []string{"k", "second", "alone", "third", "point", "gain", "scale", "table", "b", "saxpy", "point.norm", "the signature of list.norm"}

func record(t testing.TB) (declarations []Declaration) {
	for _, found := range Scan([]byte(original)) {
		if slices.Contains(used, found.Name) {
			found.File = "p.go"
			declarations = append(declarations, found.Declaration)
		}
	}
	if len(declarations) != len(used) {
		t.Fatalf("found %v, want %v", declarations, used)
	}
	return declarations
}

// built is when the program of these tests was linked.
var built = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func write(t testing.TB, dir, name, text string, age time.Duration) {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, time.Time{}, built.Add(-age)); err != nil {
		t.Fatal(err)
	}
}

func TestEdits(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"a body", "return p.x", "return p.y", "point.norm"},
		{"the old text as a prefix", "k = 1", "k = 12", "k"},
		{"a continued expression", "k = 1", "k = 1 +\n2", "k"},
		{"the old text in a line comment", "const k = 1", "// const k = 1\nconst k = 2", "k"},
		{"the old text in a block comment", "const k = 1", "/*\nconst k = 1\n*/\nconst k = 2", "k"},
		{"the old text in a string", "const k = 1", "const s = `\nconst k = 1\n`\nconst k = 2", "k"},
		{"the old text in a function", "const k = 1", "func f() {\nconst k = 1\n}\nconst k = 2", "k"},
		{"a constant turned variable", "const k", "var k", "k"},
		{"a directive", "reduce=sum", "reduce=max", "saxpy"},
		{"a directive removed", "//volley:kernel reduce=sum\n", "", "saxpy"},
		{"a place after iota", "\tsecond", "\tbetween\n\tsecond", "second"},
		{"a repeated value", "first = iota", "first = iota * 2", "second"},
		{"the order of fields", "x, y float32", "y, x float32", "point"},
		{"a variable's type", "gain   float32", "gain float64", "gain"},
		{"an array's length", "[4]struct", "[5]struct", "b"},
		{"an array's elements counted", "{1, 2, 3}", "{1, 2, 3, 4}", "table"},
		{"an array's key", "{1, 2, 3}", "{1, 2, 9: 3}", "table"},
		{"a named import", "m/quick", "m/slow", "saxpy"},
		{"an import's version", "shapes/v2", "shapes/v3", "saxpy"},
		{"a signature", "norm() {}", "norm() struct{ x int } {}", "the signature of list.norm"},
		{"a removal", "func (p *point) norm() float32 { return p.x }", "", "point.norm"},

		{"nothing", "", "", ""},
		{"another function", "bystander() {}", "bystander() { println() }", ""},
		{"the body after a signature", "norm() {}", "norm() { println() }", ""},
		{"another type of the group", "other int", "other uint", ""},
		{"a later constant", "unused = 9", "unused = 10", ""},
		{"a typed variable's value", "float32 = 2", "float32 = 3", ""},
		{"an untyped variable's value", "1.5", "2 * math.Pi", ""},
		{"an array's values", "{1, 2, 3}", "{4, f(5, 6), -7,\n}", ""},
		{"comments", "return p.x", "/* x */ return p.x", ""},
		{"a doc comment", "saxpy scales", "saxpy adds", ""},
		{"layout", "{ return p.x }", "{\n\treturn p.x\n}", ""},
		{"grouping", "const k = 1", "const (\n\tj = 0\n\tk = 1\n)", ""},
		{"line endings", "\n", "\r\n", ""},
		{"a byte-order mark", "package p", "\uFEFFpackage p", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(original, c.old) {
				t.Fatalf("the source has no %q", c.old)
			}
			dir := t.TempDir()
			write(t, dir, "p.go", strings.ReplaceAll(original, c.old, c.new), time.Hour)
			if name, changed := (&Tree{built: built}).firstChanged(dir, record(t)); name != c.want || changed != (c.want != "") {
				t.Errorf("got %q, %v; want %q", name, changed, c.want)
			}
		})
	}
}

func TestFiles(t *testing.T) {
	type file struct {
		name, text string
		age        time.Duration
	}
	without, edited := strings.Replace(original, "const k = 1", "", 1), strings.Replace(original, "k = 1", "k = 2", 1)
	for _, c := range []struct {
		name    string
		files   []file
		changed bool
	}{
		{"no source", nil, false},
		{"edited after the build", []file{{"p.go", edited, -time.Second}}, false},
		{"edited as the build ended", []file{{"p.go", edited, 0}}, true},
		{"moved", []file{{"p.go", without, 0}, {"q.go", "package p; const k = 1", 0}}, false},
		{"moved and edited", []file{{"p.go", without, 0}, {"q.go", "package p; const k = 2", 0}}, true},
		{"moved, then edited after the build", []file{{"p.go", without, 0}, {"q.go", "package p; const k = 2", -time.Second}}, false},
		{"file renamed", []file{{"q.go", original, 0}, {"x_test.go", "package p_test; const k = 2", 0}}, false},
		{"file renamed and edited", []file{{"q.go", edited, 0}}, true},
		{"edited, beside an ignored copy", []file{{"p.go", edited, 0}, {"old.go", "//go:build ignore\n\n" + original, 0}}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for _, f := range c.files {
				write(t, dir, f.name, f.text, f.age)
			}
			if name, changed := (&Tree{built: built}).firstChanged(dir, record(t)); changed != c.changed {
				t.Errorf("got %q, %v", name, changed)
			}
		})
	}
}

func TestATreeReadsItsSourceOnce(t *testing.T) {
	dir, tree := t.TempDir(), NewTree()
	write(t, dir, "p.go", "package p; var a = 1", 0)
	write(t, dir, "q.go", "package p; func min() { a = a + b }; var b = a", 0)
	surveys := []Survey{Meaning("max"), Meaning("min"), Mentions("a"), Mentions("b")}
	var want []Declaration
	for _, s := range surveys {
		want = append(want, NewTree().Answer(dir, s))
	}
	tree.Answer(dir, surveys[0])
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	for i, s := range surveys {
		if got := tree.Answer(dir, s); got != want[i] || (got.Length == 0) != (i == 0) {
			t.Errorf("got %v, want %v", got, want[i])
		}
	}
	if found, err := tree.Declared(filepath.Join(dir, "p.go")); err != nil || len(found) != 1 {
		t.Errorf("p.go declares %v, %v", found, err)
	}
	if _, err := tree.Declared(filepath.Join(dir, "r.go")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestChangedTrustsOnlyAbsoluteFolders(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "p.go", "package p", 0)
	t.Chdir(dir)
	if _, changed := Changed(dir, record(t)); !changed {
		t.Error("missed the edit")
	}
	if _, changed := Changed(".", record(t)); changed {
		t.Error("read a trimmed path as relative to the working folder")
	}
}

func TestACachedProgramIsAsNewAsItsRun(t *testing.T) {
	if got := buildTime(filepath.Join(t.TempDir(), strings.Repeat("a", cacheKeyLength)+"-d", "main")); !got.Equal(started) {
		t.Errorf("got %v, want %v", got, started)
	}
}

func FuzzScan(f *testing.F) {
	for cut := 0; cut < len(original); cut += 7 {
		f.Add(original[:cut])
		f.Add(original[cut:])
	}
	f.Add("var x = [}; var y = [...}; const (; func (; import ()")
	f.Fuzz(func(t *testing.T, source string) {
		if found := Scan([]byte(source)); !slices.IsSortedFunc(found, func(a, b Found) int { return a.Offset - b.Offset }) {
			t.Errorf("out of order: %v", found)
		}
	})
}

func BenchmarkChanged(b *testing.B) {
	dir, declarations := b.TempDir(), record(b)
	write(b, dir, "p.go", original+strings.Repeat("func bystander(x []int) int {\n\treturn x[0] + len(x)\n}\n\n", 250), 0)
	for b.Loop() {
		NewTree().firstChanged(dir, declarations)
	}
}
