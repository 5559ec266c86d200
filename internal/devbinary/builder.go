// Package devbinary spares devices from compiling. It finds the binaries that were built
// ahead of time, and caches those that were not.
package devbinary

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/volley-hpc/volley/driver"
)

// A Program can be saved.
type Program interface {
	driver.Program
	// Binary returns what Builder.Load takes.
	Binary() ([]byte, error)
}

// A Builder implements Session.Build.
type Builder struct {
	Info *driver.AcceleratorInfo
	// Compiler names all that decides a binary, beyond the device and the source.
	Compiler string
	Compile  func(driver.Source) (Program, error)
	Load     func(binary []byte) (Program, error)

	built sync.Map // of *build, by name and version
}

type build struct {
	once    sync.Once
	program Program
	err     error
}

// ArgumentInfo is the OpenCL option with which a program can describe its parameters.
const ArgumentInfo = "-cl-kernel-arg-info"

var include = regexp.MustCompile(`#\s*include`)

// Build returns the source's program. Callers who ask for the same one at once share a build.
func (b *Builder) Build(source driver.Source) (driver.Program, error) {
	if include.MatchString(source.Text) { // the other files may have changed
		return b.compile(source)
	}
	key := source.Name + " " + Version(source)
	entry, _ := b.built.LoadOrStore(key, new(build))
	shared := entry.(*build)
	shared.once.Do(func() {
		if shared.program, shared.err = b.find(source); shared.err != nil {
			b.built.Delete(key)
		}
	})
	return shared.program, shared.err
}

func (b *Builder) find(source driver.Source) (Program, error) {
	if program, err := b.prebuilt(source); program != nil || err != nil {
		return program, err
	}
	if slices.Contains(source.Options, ArgumentInfo) { // binaries need not keep it
		return b.compile(source)
	}
	return b.cached(source)
}

func (b *Builder) compile(source driver.Source) (Program, error) {
	if !b.Info.Compiler {
		return nil, fmt.Errorf("%s has no compiler, and VOLLEY_BINARIES holds no binary of %s; make one with volley build", b.Info.Selector, source.Name)
	}
	return b.Compile(source)
}

// Version differs between any two sources that may compile differently.
func Version(source driver.Source) string {
	return digest(append([]string{source.Text}, source.Options...)...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// model is the same for devices that can run each other's binaries.
func model(info *driver.AcceleratorInfo) string {
	return fmt.Sprintf("%s on %s", info.Name, info.Platform)
}
