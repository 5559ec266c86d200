package algo

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/cpu"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/queue"
)

// A run is one call of an algorithm. Each of its launches ends before the next is given,
// so none works on what a failed one left.
//
// It has at most four words, since Go copies a larger struct through memory at every call.
type run struct {
	ctx context.Context
	*settings
	queue *volley.Queue // its own, or nil for a run on slices
}

// defaults are shared by all runs without options, and never change.
var defaults settings

func onSlices[O SortOption](ctx context.Context, options []O) run {
	if len(options) == 0 {
		return run{ctx: ctx, settings: &defaults}
	}
	var chosen settings
	for _, option := range options {
		chosen = option.apply(chosen)
	}
	return run{ctx: ctx, settings: &chosen}
}

func onArrays[O SortOption](ctx context.Context, options []O) run {
	r := onSlices(ctx, options)
	r.queue = volley.NewQueue(r.target())
	return r
}

// target returns the device, which is the default if none was chosen.
func (r run) target() volley.Device {
	if r.device == nil {
		return volley.Default()
	}
	return r.device
}

func (r run) onArrays() bool { return r.queue != nil }

// admit returns the reason why the run cannot start on these arguments, even if it would have nothing to do.
// It waits for the commands in their way, since one that is queued behind those cannot end before they do.
func (r run) admit(arguments ...queue.Use) error {
	if r.ctx == nil {
		return errors.New("the context is nil")
	}
	for _, a := range arguments {
		if a.Array == nil {
			continue
		}
		if err := a.Array.Hold(r.ctx, a.Access, func(place.View) error { return nil }); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

func reads[T any](b buffer[T]) queue.Use { return queue.Use{Array: b.handle(), Access: place.Reads} }
func writes[T any](b buffer[T]) queue.Use {
	return queue.Use{Array: b.handle(), Access: place.Overwrites}
}

// named puts the name of an exported function before the error that it is about to return.
func named(function string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("algo: %s: %w", function, *err)
	}
}

// uninterrupted returns the run for steps that would lose elements if they stopped halfway.
func (r run) uninterrupted() run {
	if r.ctx.Done() != nil {
		r.ctx = context.WithoutCancel(r.ctx)
	}
	return r
}

// await waits for a command, and stops it if the context ends.
func (r run) await(command volley.Event) error {
	err := command.Wait(r.ctx)
	if err != nil && r.ctx.Err() != nil {
		r.queue.Cancel()
		_ = command.Wait(context.WithoutCancel(r.ctx)) // it has either finished or been cancelled
		return r.ctx.Err()
	}
	return err
}

// onHost reports whether the run should be shaped for the host's cores and caches.
func (r run) onHost() bool {
	device := r.target()
	_, isCPU := device.(cpu.Device)
	return isCPU || !place.Of(device).HasEngines() || device.Name() == "auto"
}

// width is about how many long items it takes to keep the device busy.
func (r run) width() int {
	if r.onHost() {
		return runtime.GOMAXPROCS(0)
	}
	return 64
}

// home returns a run on slices, for what little an algorithm finishes on the host.
func (r run) home() (_ run, err error) {
	if r.queue = nil; !r.onHost() {
		r.settings = new(settings)
		r.device, err = volley.Open("cpu")
	}
	return r, err
}
