// Libmvec times vmath's Exp, Log and Sin beside those of glibc's vector library:
// on the same arrays, at the same vector width, on one thread. It needs gcc and
// glibc on amd64.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vmath"
)

const (
	count         = 1 << 14 // numbers, which fit in the second-level cache
	passesPerTurn = 2000    // over them; the fastest counts
	turns         = 5
)

//go:embed c/loop.c
var loopSource string

// An isa is an instruction set as gcc and the vector ABI know it.
type isa struct {
	flag, letter string
	vectorBytes  int
}

var isas = map[string]isa{"cpu:avx2": {"-mavx2", "d", 32}, "cpu:avx512": {"-mavx512f", "e", 64}}

// A contest is one function, with the range of its inputs.
type contest[T vmath.Float] struct {
	name, cType string // in C
	from, to    float64
	launch      func(ctx context.Context, r volley.Range, in, out []T) error
}

var contests = []interface {
	run(ctx context.Context, device volley.Device, dir string, passes int) error
}{
	contest[float32]{"expf", "float", -20, 20, expFloat32Kernel.Run},
	contest[float32]{"logf", "float", 0.001, 1000, logFloat32Kernel.Run},
	contest[float32]{"sinf", "float", -100, 100, sinFloat32Kernel.Run},
	contest[float64]{"exp", "double", -20, 20, expFloat64Kernel.Run},
	contest[float64]{"log", "double", 0.001, 1000, logFloat64Kernel.Run},
	contest[float64]{"sin", "double", -100, 100, sinFloat64Kernel.Run},
}

func main() {
	runtime.GOMAXPROCS(1)
	if err := runAll(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "libmvec:", err)
		os.Exit(1)
	}
}

func runAll(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "libmvec")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if _, err := volley.Open("cpu:avx2"); err != nil {
		return err
	}
	fmt.Println("device      function  vmath ns  libmvec ns  ratio")
	for _, device := range volley.Devices() {
		if _, ok := isas[device.Name()]; !ok {
			continue
		}
		for _, c := range contests {
			if err := c.run(ctx, device, dir, passesPerTurn); err != nil {
				return err
			}
		}
	}
	return nil
}

// run lets the two take turns, checks that they agree, and prints the time for one number.
func (c contest[T]) run(ctx context.Context, device volley.Device, dir string, passes int) error {
	program := filepath.Join(dir, "loop")
	if err := c.build(ctx, isas[device.Name()], passes, program); err != nil {
		return err
	}
	in, ours, theirs := make([]T, count), make([]T, count), make([]T, count)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range in {
		in[i] = T(c.from + (c.to-c.from)*random.Float64())
	}
	ourTime, theirTime := math.Inf(1), math.Inf(1)
	for range turns {
		for range passes {
			start := time.Now()
			if err := c.launch(ctx, volley.Over(count).On(device), in, ours); err != nil {
				return err
			}
			ourTime = min(ourTime, time.Since(start).Seconds())
		}
		seconds, err := runLoop(ctx, program, in, theirs)
		if err != nil {
			return err
		}
		theirTime = min(theirTime, seconds)
	}
	for i, x := range in {
		if agree := vmath.Abs(ours[i]-theirs[i]) <= 1e-6*vmath.Abs(theirs[i]); !agree {
			return fmt.Errorf("%s(%v) is %v in vmath and %v in libmvec", c.name, x, ours[i], theirs[i])
		}
	}
	fmt.Printf("%-11s %-8s %9.3f %11.3f %6.2f\n", device.Name(), c.name, ourTime*1e9/count, theirTime*1e9/count, theirTime/ourTime)
	return nil
}

func (c contest[T]) build(ctx context.Context, set isa, passes int, program string) error {
	gcc := exec.CommandContext(ctx, "gcc", "-O3", set.flag, "-o", program, "-DREAL="+c.cType,
		fmt.Sprintf("-DFUNCTION=_ZGV%sN%dv_%s", set.letter, set.vectorBytes/binary.Size(T(0)), c.name),
		fmt.Sprint("-DVECTOR_BYTES=", set.vectorBytes), fmt.Sprint("-DCOUNT=", count), fmt.Sprint("-DPASSES=", passes),
		"-x", "c", "-", "-lmvec", "-lm")
	gcc.Stdin, gcc.Stderr = strings.NewReader(loopSource), os.Stderr
	if err := gcc.Run(); err != nil {
		return fmt.Errorf("building the loop around libmvec, which needs gcc and glibc: %w", err)
	}
	return nil
}

func runLoop[T vmath.Float](ctx context.Context, program string, in, out []T) (seconds float64, err error) {
	var input, output bytes.Buffer
	if err := binary.Write(&input, binary.NativeEndian, in); err != nil {
		return 0, err
	}
	loop := exec.CommandContext(ctx, program)
	loop.Stdin, loop.Stdout, loop.Stderr = &input, &output, os.Stderr
	if err := loop.Run(); err != nil {
		return 0, fmt.Errorf("running the loop around libmvec: %w", err)
	}
	err = errors.Join(binary.Read(&output, binary.NativeEndian, out), binary.Read(&output, binary.NativeEndian, &seconds))
	return seconds, err
}
