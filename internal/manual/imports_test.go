package manual

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the public packages, from the bottom up. Each depends only on earlier layers.
var layers = [][]string{
	{"driver/footprint", "vatomic", "vmath"},
	{"driver", "vec", "vrand"},
	{"."},
	{"launch", "vimage"},
	{"algo", "npy", "opencl", "cuda", "pgas", "kernelcheck"},
	{"pgas/pgastest", "cluster", "spark"},
}

// outside has the packages that may need a module besides x/sys, and the prefixes of what each may need.
var outside = map[string][]string{
	"opencl":        {"github.com/ebitengine/purego", "github.com/gofrs/flock"},
	"cuda":          {"github.com/ebitengine/purego", "github.com/gofrs/flock"},
	"pgas":          {"github.com/ebitengine/purego", "golang.org/x/sync", "golang.org/x/crypto/"},
	"pgas/pgastest": {"github.com/ebitengine/purego", "golang.org/x/sync", "golang.org/x/crypto/"},
	"cluster":       {"github.com/ebitengine/purego", "golang.org/x/sync", "golang.org/x/crypto/"},
	"kernelcheck":   {"golang.org/x/"},
	"spark":         {""},
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

// dependencies returns all that each package links, but the standard library and x/sys.
// The packages of this module are named by their folders.
func dependencies(t *testing.T) map[string][]string {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir, list.Stderr = root, t.Output()
	linked := map[string][]string{}
	for line := range strings.Lines(string(must(list.Output()))) {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool {
			host, _, _ := strings.Cut(path, "/")
			return !strings.Contains(host, ".") || within(path, "golang.org/x/sys/")
		})
		for i, path := range paths {
			paths[i] = strings.TrimPrefix(strings.Replace(path, module, ".", 1), "./")
		}
		linked[paths[0]] = paths[1:]
	}
	return linked
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

func TestImportsPointOneWay(t *testing.T) {
	linked := dependencies(t)
	for _, user := range libraries() {
		if layerOf(user) < 0 {
			t.Errorf("%s is in no layer", user)
		}
		for _, used := range linked[user] {
			_, own := linked[used]
			switch {
			case layerOf(used) >= layerOf(user), within(used, "bench", "examples", "cmd"):
				t.Errorf("%s depends on %s, which is not beneath it", user, used)
			case within(used, "internal/compile") && user != "kernelcheck":
				t.Errorf("%s links the compiler's %s", user, used)
			case !own && !within(used, outside[user]...):
				t.Errorf("%s needs %s", user, used)
			}
		}
	}
	for _, used := range linked["cmd/volley"] {
		if within(used, "github.com/apache/", "google.golang.org/", "gonum.org/") {
			t.Errorf("every user builds cmd/volley, which links %s", used)
		}
	}
}
