// Command portable type-checks the module, tests included, for each platform that
// is named as GOOS/GOARCH. It compiles nothing, so it is far quicker than go vet.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	for _, platform := range os.Args[1:] {
		system, arch, _ := strings.Cut(platform, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode:  packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedTypesSizes | packages.NeedSyntax,
			Env:   append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
			Tests: true,
		}, "./...")
		if err != nil {
			log.Fatal(err)
		}
		if count := packages.PrintErrors(loaded); count > 0 {
			log.Fatalf("%s: %d errors", platform, count)
		}
		fmt.Printf("%s: %d packages are sound\n", platform, len(loaded))
	}
}
