package devbinary

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/volley-hpc/volley/driver"
)

// A dialect says how an API's files are named, and how it declares an entry point.
type dialect struct {
	source, sealed string
	vendors        []string // what offline compilers write
	entry          string
}

var dialects = map[string]dialect{
	"opencl": {".cl", ".clbin", []string{".aocx", ".xclbin", ".awsxclbin", ".bin"}, "__kernel void"},
	"cuda":   {".cu", ".cubinary", []string{".cubin", ".fatbin", ".ptx"}, `extern "C" __global__ void`},
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// stem starts the name of each file of a kernel. The digest tells apart the names that
// differ only in case, in punctuation or in their directories.
func stem(kernel string) string {
	return unsafeInName.ReplaceAllString(path.Base(kernel), "_") + "-" + digest(kernel)[:8]
}

// stamp is an empty entry point, by whose name a vendor's binary proves its version.
func stamp(source driver.Source) string { return "volley_version_" + Version(source) }

// WriteSource writes a kernel's text for an offline compiler, and returns the file's path.
func WriteSource(dir, api string, source driver.Source) (string, error) {
	d := dialects[api]
	file := filepath.Join(dir, stem(source.Name)+d.source)
	return file, replace(file, fmt.Appendf(nil, "%s\n%s %s(void) {}\n", source.Text, d.entry, stamp(source)))
}

// Compile returns a source's binary, from a session that has a Builder.
func Compile(session driver.Session, source driver.Source) ([]byte, error) {
	source.Name = "" // so that an older binary is not found
	program, err := session.Build(source)
	if err != nil {
		return nil, err
	}
	return program.(Program).Binary()
}

// WriteBinary writes a kernel's binary, and returns the file's path.
func WriteBinary(dir string, info *driver.AcceleratorInfo, source driver.Source, binary []byte) (string, error) {
	l := label{Kernel: source.Name, Version: Version(source), Device: model(info), Driver: info.Version}
	file := filepath.Join(dir, stem(source.Name)+"."+digest(l.Device)[:8]+dialects[info.API].sealed)
	return file, replace(file, seal(l, binary))
}

// A shelf is a directory of binaries.
type shelf struct {
	name  string
	files fs.FS
}

var added struct {
	sync.Mutex
	shelves []shelf
}

// Add makes builds look in files too, after the directories in VOLLEY_BINARIES.
func Add(files fs.FS) {
	added.Lock()
	defer added.Unlock()
	added.shelves = append(added.shelves, shelf{"(the program's own)", files})
}

func shelves() []shelf {
	var list []shelf
	for _, dir := range filepath.SplitList(os.Getenv("VOLLEY_BINARIES")) {
		if dir != "" {
			list = append(list, shelf{dir, os.DirFS(dir)})
		}
	}
	added.Lock()
	defer added.Unlock()
	return append(list, added.shelves...)
}

// AnyPrebuilt reports whether the program was given a place to look for binaries.
func AnyPrebuilt() bool { return len(shelves()) > 0 }

// prebuilt loads a binary that was built ahead of time. It returns nothing if the kernel
// has none, and an error if it has some but none fits.
func (b *Builder) prebuilt(source driver.Source) (Program, error) {
	if source.Name == "" {
		return nil, nil
	}
	var refusals []error
	for _, s := range shelves() {
		names, err := s.binariesOf(source.Name, dialects[b.Info.API])
		if err != nil {
			return nil, fmt.Errorf("looking for device binaries in %s: %w", s.name, err)
		}
		for _, name := range names {
			program, err := b.loadFile(s.files, name, source)
			if err == nil {
				return program, nil
			}
			refusals = append(refusals, fmt.Errorf("refusing the binary %s: %w", filepath.Join(s.name, name), err))
		}
	}
	return nil, errors.Join(refusals...)
}

// binariesOf looks one level down too, where an embed.FS keeps a directory's files.
func (s shelf) binariesOf(kernel string, d dialect) ([]string, error) {
	if _, err := fs.ReadDir(s.files, "."); err != nil {
		return nil, err
	}
	// Glob fails only on a bad pattern, and a stem has no special characters.
	names, _ := fs.Glob(s.files, stem(kernel)+".*")
	deeper, _ := fs.Glob(s.files, "*/"+stem(kernel)+".*")
	return slices.DeleteFunc(append(names, deeper...), func(name string) bool {
		return path.Ext(name) != d.sealed && !slices.Contains(d.vendors, path.Ext(name))
	}), nil
}

func (b *Builder) loadFile(files fs.FS, name string, source driver.Source) (Program, error) {
	data, err := fs.ReadFile(files, name)
	switch {
	case err != nil:
		return nil, err
	case strings.HasSuffix(name, dialects[b.Info.API].sealed):
		return b.loadSealed(data, source)
	case len(data) == 0:
		return nil, errors.New("it is empty")
	}
	program, err := b.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s does not take it, so it may be for another device: %w", model(b.Info), err)
	}
	if _, err := program.Function(stamp(source)); err != nil {
		return nil, otherVersion(source)
	}
	return program, nil
}

func (b *Builder) loadSealed(data []byte, source driver.Source) (Program, error) {
	l, binary, err := unseal(data)
	switch {
	case err != nil:
		return nil, err
	case l.Device != model(b.Info):
		return nil, fmt.Errorf("it is for another device: %s, not %s", l.Device, model(b.Info))
	case l.Version != Version(source):
		return nil, otherVersion(source)
	}
	program, err := b.Load(binary)
	if err != nil {
		return nil, fmt.Errorf("it is from driver %s, and driver %s does not take it: %w", l.Driver, b.Info.Version, err)
	}
	return program, nil
}

func otherVersion(source driver.Source) error {
	return fmt.Errorf("it is for another version of %s, or for a device with other limits; run volley build again", source.Name)
}
