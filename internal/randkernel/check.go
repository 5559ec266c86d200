package randkernel

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/testdevices"
)

// A Stage is a step of checking a kernel.
type Stage int

// The stages, in order.
const (
	Lower    Stage = iota // the front end accepts it
	Optimize              // the optimised IR agrees
	Build                 // gen and go build succeed
	Run                   // every device agrees
)

// A Failure is the first thing that went wrong with a kernel.
type Failure struct {
	Stage Stage
	Err   error
}

const plainDevice = "go"

// A Checker compares what the compiler makes of kernels. It is for one goroutine.
type Checker struct {
	Platforms []Platform // this CPU first
	module    *module
}

// NewChecker makes a checker that works in the empty folder dir. The current
// folder must be in Volley's module. Kernels run on this CPU and on the other platforms.
func NewChecker(ctx context.Context, dir string, others ...Platform) (*Checker, error) {
	native := Platform{Arch: runtime.GOARCH, Devices: testdevices.Selectors()}
	for _, p := range others {
		if p.Emulator == nil {
			continue
		}
		if _, err := exec.LookPath(p.Emulator[0]); err != nil {
			return nil, err
		}
	}
	m, err := newModule(ctx, dir)
	return &Checker{append([]Platform{native}, others...), m}, err
}

// A sample is a kernel on its way through the stages.
type sample struct {
	settings
	name, source string
	kernel       *frontend.Kernel
	optimized    *ir.Kernel
	launches     []*launch
	expected     []*outcome
	failure      *Failure
}

func (s *sample) fail(stage Stage, err error) {
	if s.failure == nil && err != nil {
		s.failure = &Failure{stage, err}
	}
}

func passing(samples []*sample) []*sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.failure != nil })
}

// Check takes a batch of kernels through the stages up to last. It returns a
// Failure or nil for each. An error means that they could not be checked.
func (c *Checker) Check(ctx context.Context, sources []string, last Stage) ([]*Failure, error) {
	var samples []*sample
	for i, source := range sources {
		s, err := parseSettings(source)
		if err != nil {
			return nil, err
		}
		samples = append(samples, &sample{settings: s, name: fmt.Sprintf("sample%03d", i), source: source})
	}
	if err := c.isolate(ctx, samples, Lower, c.lower); err != nil {
		return nil, err
	}
	if last >= Optimize {
		for _, s := range passing(samples) {
			s.fail(Optimize, recovered(s.optimize))
		}
	}
	if last >= Build {
		if err := c.isolate(ctx, samples, Build, c.execute); err != nil {
			return nil, err
		}
	}
	var failures []*Failure
	for _, s := range samples {
		failures = append(failures, s.failure)
	}
	return failures, nil
}

// isolate applies step to the samples that have not failed. If step fails without
// blaming any, halving the batch finds the culprits.
func (c *Checker) isolate(ctx context.Context, samples []*sample, stage Stage, step func(context.Context, []*sample) error) error {
	if samples = passing(samples); len(samples) == 0 {
		return nil
	}
	if err := c.module.write(samples, c.Platforms); err != nil {
		return err
	}
	err := recovered(func() error { return step(ctx, samples) })
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case len(passing(samples)) < len(samples):
		return c.isolate(ctx, samples, stage, step)
	case len(samples) == 1:
		samples[0].fail(stage, err)
		return nil
	}
	half := len(samples) / 2
	return errors.Join(c.isolate(ctx, samples[:half], stage, step), c.isolate(ctx, samples[half:], stage, step))
}

func recovered(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%.3000s", cause, debug.Stack())
		}
	}()
	return f()
}

func (c *Checker) lower(ctx context.Context, samples []*sample) error {
	packages, err := frontend.Load(ctx, frontend.Config{Dir: c.module.batchDir(), Patterns: []string{"."}})
	var refusals scanner.ErrorList
	errors.As(err, &refusals)
	for _, s := range samples {
		for _, refusal := range refusals {
			if filepath.Base(refusal.Pos.Filename) == s.name+".go" {
				s.fail(Lower, refusal)
			}
		}
		if err == nil {
			kernels := packages[0].Kernels
			s.kernel = kernels[slices.IndexFunc(kernels, func(k *frontend.Kernel) bool { return k.Func.Name() == s.name })]
		}
	}
	return err
}

// optimize works out what each launch should give, and holds the optimised IR to it.
func (s *sample) optimize() error {
	for i := range shapes[s.axes] {
		l := newLaunch(s.kernel, s.settings, i)
		s.launches, s.expected = append(s.launches, l), append(s.expected, interpret(s.kernel, s.kernel.IR, l))
	}
	optimized, err := compile.Optimize(s.kernel.IR)
	if err != nil {
		return err
	}
	s.optimized = optimized
	for i, l := range s.launches {
		if err := s.compareOptimized(l, interpret(s.kernel, optimized, l), s.expected[i]); err != nil {
			return fmt.Errorf("optimised IR, %v: %w", l, err)
		}
	}
	return nil
}

func (c *Checker) execute(ctx context.Context, samples []*sample) error {
	programs, err := c.module.build(ctx, c.Platforms)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// Finding the kernels that the back end rejects is quicker than halving.
		for _, s := range samples {
			s.fail(Build, recovered(func() error {
				_, err := compile.Generate(s.optimized, s.name, "main")
				_, textErr := compile.Text(s.optimized)
				return errors.Join(err, textErr)
			}))
		}
		return err
	}
	for i, program := range programs {
		for _, s := range passing(samples) {
			s.fail(Run, s.runOn(ctx, program, c.Platforms[i].Devices))
		}
		program.stop()
	}
	return nil
}

func (s *sample) runOn(ctx context.Context, program *process, devices []string) error {
	for i, l := range s.launches {
		for _, l.Device = range devices {
			if l.Device == plainDevice && !s.portable {
				continue
			}
			response, err := program.launch(ctx, &l.Request)
			if err == nil {
				err = s.compareDevice(l, response, s.expected[i])
			}
			if err != nil {
				return fmt.Errorf("%s, %v: %w", l.Device, l, err)
			}
		}
	}
	return nil
}
