package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/cu"
	"github.com/volley-hpc/volley/internal/devapi"
	"github.com/volley-hpc/volley/internal/devbinary"
)

// A compiler turns a source into a device's binary.
type compiler func(driver.Source) ([]byte, error)

// A buildTarget is a device to build for. Without a way to compile for it, it gets sources.
type buildTarget struct {
	info    *driver.AcceleratorInfo
	present driver.Accelerator // whose driver compiles
	cross   compiler
}

// withCompiler calls f with the target's compiler, or nil.
func (t buildTarget) withCompiler(ctx context.Context, f func(compiler) error) error {
	if t.present == nil {
		return f(t.cross)
	}
	session, err := t.present.Open(ctx)
	if err != nil {
		return err
	}
	err = f(func(source driver.Source) ([]byte, error) { return devbinary.Compile(session, source) })
	return errors.Join(err, session.Close())
}

// typicalFPGA stands for a board that is elsewhere. A board with tighter limits needs other sources, and refuses these.
var typicalFPGA = driver.AcceleratorInfo{
	API: "opencl", Selector: "an FPGA", Kind: driver.KindAccelerator, Float64: true, Atomics64: true,
	LocalMemory: 32 << 10, MaxArguments: 1024, MaxGroup: 1024, MaxGroupShape: [3]int{1024, 1024, 1024},
}

func findTarget(options buildOptions) (t buildTarget, err error) {
	switch {
	case options.from != "":
		t, err = describedTarget(options.from, options.device)
	case options.source && options.device == "":
		if t, err = presentTarget(string(driver.KindAccelerator)); err != nil {
			t, err = buildTarget{info: &typicalFPGA}, nil
		}
	default:
		t, err = presentTarget(options.device)
	}
	if options.source {
		t = buildTarget{info: t.info}
	}
	return t, err
}

func presentTarget(selector string) (buildTarget, error) {
	a, err := inFirstAPI(selector, driver.AcceleratorAPI.Find)
	switch {
	case err != nil:
		return buildTarget{}, fmt.Errorf("%w\nTo build for another machine, save what 'volley devices -json' prints there, and give that to -from", err)
	case !a.Info().Compiler:
		return buildTarget{info: a.Info()}, nil
	}
	return buildTarget{info: a.Info(), present: a}, nil
}

type describedDevice struct{ info *driver.AcceleratorInfo }

func (d describedDevice) Info() *driver.AcceleratorInfo { return d.info }

// describedTarget takes a device from another machine's inventory. Only CUDA's compiler works without its device.
func describedTarget(file, selector string) (buildTarget, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return buildTarget{}, err
	}
	var other inventory
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &other); err != nil {
		return buildTarget{}, fmt.Errorf("%s is not what 'volley devices -json' prints, in UTF-8: %w", file, err)
	}
	matches, err := inFirstAPI(selector, func(api driver.AcceleratorAPI, which string) ([]describedDevice, error) {
		var devices []describedDevice
		for _, info := range other.Accelerators {
			if info != nil && info.API == api.Name() {
				devices = append(devices, describedDevice{info})
			}
		}
		return devapi.Match(api.Name(), devices, which)
	})
	if err != nil {
		return buildTarget{}, fmt.Errorf("in %s: %w", file, err)
	}
	t := buildTarget{info: matches[0].info}
	if t.info.API == "cuda" {
		t.cross = func(source driver.Source) ([]byte, error) {
			return cu.Compile(source, cu.Capability(t.info))
		}
	}
	return t, nil
}

// inFirstAPI returns the first thing that find gives, among the APIs that the selector allows.
func inFirstAPI[T any](selector string, find func(api driver.AcceleratorAPI, which string) (T, error)) (none T, err error) {
	name, which, _ := strings.Cut(selector, ":")
	if kind := driver.Kind(selector); kind == driver.KindGPU || kind == driver.KindAccelerator {
		name, which = "", selector
	}
	var reasons []error
	for _, api := range acceleratorAPIs {
		if name == "" || name == api.Name() {
			found, err := find(api, which)
			if err == nil {
				return found, nil
			}
			reasons = append(reasons, err)
		}
	}
	if len(reasons) == 0 {
		return none, fmt.Errorf("%q is not the selector of one OpenCL or CUDA device", selector)
	}
	return none, errors.Join(reasons...)
}
