package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/cli"
)

// oneNode has what a rewrite must cope with: the names that it would like are taken, main
// returns early and has a closure, and the status goes through os.Exit.
const oneNode = `package main

import (
	"context"
	"fmt"
	"os"

	"github.com/volley-hpc/volley"
)

type cluster struct{ size int }

// smooth has a comment.
//
//volley:kernel
func smooth(it volley.Item, dst, src []int32, near []int32) {
	dst[it.X] = src[max(it.X-1, 0)] + src[it.X] + near[near[it.X]]
}

//volley:kernel types=int32,int64
func count[T int32 | int64](it volley.Item, bins []T, src []int32) { bins[src[it.X]&3]++ }

func run(ctx context.Context) int {
	src, dst, bins := make([]int32, 999), make([]int32, 999), make([]int32, 4)
	for i := range src {
		src[i] = int32(min(i+3, 998))
	}
	fmt.Println(smoothKernel.Run(ctx, volley.Over(999), dst, src, src), countInt32Kernel.Run(ctx, volley.Over(999), bins, dst), bins)
	return cluster{}.size
}

// main has one too.
func main() {
	ctx := context.Background()
	defer func() { return }()
	if len(os.Args) > 1 {
		return
	}
	os.Exit(run(ctx))
}
`

func TestExpandMakesAClusterProgramAndThenChangesNothing(t *testing.T) {
	enterModule(t, map[string]string{"main.go": oneNode})
	volley(t, cli.Success, "gen")
	want, before := goCommand(t, "run", "."), snapshot(t)

	wantText(t, volley(t, cli.Success, "expand", "-diff"), "--- a/main.go", "+//volley:split dst=block src=halo near=all\n", "+//volley:split bins=accumulate src=block\n",
		"-\tos.Exit(run(ctx))\n", "+\tcluster2.Exit(run(ctx))\n", "+func main() { cluster2.Main(run2) }\n", "+func run2(ctx context.Context) error {\n")
	if !maps.Equal(snapshot(t), before) {
		t.Fatal("-diff changed a file")
	}
	wantText(t, volley(t, cli.Success, "expand"), "main.go: kernel smooth", "near=all", "its index at main.go:17 follows no pattern")
	expanded := snapshot(t)
	volley(t, cli.Success, "expand")
	volley(t, cli.Success, "gen", "-check")
	if !maps.Equal(snapshot(t), expanded) {
		t.Error("a second run changed a file")
	}

	t.Setenv("VOLLEY_DEVICE", "cluster")
	inJob := func() string {
		goCommand(t, "build", "-o", "program.exe")
		return goCommand(t, "run", modulePath+"/cmd/volley", "run", "-n", "3", "./program.exe")
	}
	if got := inJob(); got != want {
		t.Errorf("three ranks printed %q, and the original %q", got, want)
	}

	// A tightened word stays, and is checked.
	edit(t, "main.go", "dst=block src=halo near=all", "near=halo(2) // by eye")
	volley(t, cli.Success, "expand")
	wantText(t, read(t, "main.go"), "//volley:split near=halo(2) dst=block src=halo // by eye\n")
	wantText(t, inJob(), "item (0, 0, 0): near[3] is beyond what //volley:split near=halo(2) allows")
}

func TestExpandKeepsLineEndsAndAByteOrderMark(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	enterModule(t, map[string]string{"a/main.go": oneNode, "b/main.go": windows(oneNode)})
	volley(t, cli.Success, "expand", "./...")
	if got := read(t, "b/main.go"); got != windows(read(t, "a/main.go")) {
		t.Errorf("got %q", got)
	}
}

func TestExpandKeepsWhatMainMeans(t *testing.T) {
	const head, imports = "package main\n\nimport ", "(\n\t\"context\"\n\t\"log\"\n\n\t\"" + modulePath + "/cluster\"\n)\n"
	enterModule(t, map[string]string{
		"hidden/main.go": head + `("context"; "log")
var ctx = 5
func main() { log.Print(ctx + 1); ctx := context.Background(); log.Print(ctx.Err()) }`,
		"inline/main.go": head + `("context"; "log")
func main() { defer log.Print(context.Background()); log.Print(context.Background(), context.TODO()) }`,
		"value/main.go": head + `("log"; "os")
var exit = os.Exit
func main() { for { log.Print(); exit(0) } }`,
		"value/other.go": head + `"context"
var _ context.Context`,
	})
	volley(t, cli.Success, "expand", "./...")
	wantText(t, read(t, "hidden/main.go"), imports, "func run(ctx2 context.Context) error {", "ctx := ctx2")
	wantText(t, read(t, "inline/main.go"), "func run(ctx context.Context) error {", "defer log.Print(context.Background())", "log.Print(ctx, context.TODO())")
	wantText(t, read(t, "value/main.go"), imports, "var exit = cluster.Exit\n", "\t\texit(0)\n\t}\n}\n")
	goCommand(t, "vet", "./...")
}

func TestASplitDirectiveMayNameASmallTable(t *testing.T) {
	enterModule(t, map[string]string{"k.go": "package p\n\nimport \"" + modulePath + "\"\n\nvar weights [20]float32\n\n" +
		"//volley:split x=block weights=all\n//volley:kernel\nfunc k(it volley.Item, x []float32) { x[it.X] = weights[19] }\n"})
	volley(t, cli.Success, "gen")
}

func TestBadSplitDirectivesAreRefused(t *testing.T) {
	files, wants := map[string]string{}, []string{}
	for i, c := range [][2]string{
		{"x=blocks", `bad split "x=blocks"`},
		{"x=all(3)", `bad split "x=all(3)"`},
		{"x=halo(-1)", `bad width in "x=halo(-1)"`},
		{"x=all x=block", "x= is given twice"},
		{"y=block", "k has no slice y; its slices are: x"},
		{"x=halo(scale)", "scale in x=halo(scale) is not an integer argument"},
		{"x=accumulate", "x is not only accumulated into, as by x[i] += v; write x=block"},
		{"x=block\n", "misplaced directive"},
	} {
		name := string(rune('a'+i)) + "/k.go"
		files[name] = "package p\n\nimport \"" + modulePath + "\"\n\n//volley:split " + c[0] + "\n//volley:kernel\nfunc k(it volley.Item, scale float32, x []float32) { x[it.X] = scale }\n"
		wants = append(wants, name+":5:1: "+c[1])
	}
	enterModule(t, files)
	wantText(t, volley(t, cli.Failure, "gen", "./..."), wants...)
}
