package opencl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/ocl"
)

// A Program is hand-written OpenCL C, built for one device. It is safe for many goroutines.
type Program struct {
	device     *accel.Device
	source     driver.Source
	signatures map[string]ocl.Signature

	// An exclusive device's session ends with each turn, and so does what belongs to it.
	mu      sync.Mutex
	session driver.Session
	built   driver.Program
	idle    []driver.Stream
}

// Build compiles OpenCL C for a device of this package. Options, such as "-DTILE=16", go to
// the compiler; the language is OpenCL C 1.2 unless they say otherwise. If the compiler
// refuses the text, the error is a [*driver.BuildError] with its log.
func Build(ctx context.Context, device volley.Device, text string, options ...string) (*Program, error) {
	d, ok := device.(*accel.Device)
	switch {
	case !ok || d.Info().API != "opencl":
		return nil, fmt.Errorf("opencl: %v is not one OpenCL device; open one with a selector such as \"opencl\"", device)
	case strings.ContainsRune(text, 0):
		return nil, errors.New("opencl: the text has a NUL byte; it should be UTF-8, not UTF-16")
	}
	p := &Program{device: d, source: driver.Source{
		Text:    strings.TrimPrefix(text, "\ufeff") + "\n",
		Options: append([]string{devbinary.ArgumentInfo}, options...),
	}}
	err := d.Use(ctx, func(s driver.Session) error {
		built, err := p.in(s)
		if err == nil {
			p.signatures, err = ocl.Signatures(built)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("opencl: %w", err)
	}
	return p, nil
}

// in returns the program as built in a session.
func (p *Program) in(s driver.Session) (driver.Program, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.session != s {
		built, err := s.Build(p.source)
		if err != nil {
			return nil, err
		}
		p.session, p.built, p.idle = s, built, nil
	}
	return p.built, nil
}

// withStream lends f a stream of the session in which the program was last built.
func (p *Program) withStream(s driver.Session, f func(driver.Stream) error) (err error) {
	var stream driver.Stream
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		stream, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if stream == nil {
		if stream, err = s.NewStream(); err != nil {
			return err
		}
	}
	err = f(stream)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, stream)
	return err
}
