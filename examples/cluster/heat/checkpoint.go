package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/npy"
)

// A checkpoint's name holds its step, so the two are replaced together.
const nameFormat = "heat-%09d.npy"

// latest returns the step of the last checkpoint in a folder, or 0.
func latest(folder string) (last int, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	for _, entry := range entries {
		var step int
		if _, err := fmt.Sscanf(entry.Name(), nameFormat, &step); err == nil && entry.Name() == fmt.Sprintf(nameFormat, step) {
			last = max(last, step)
		}
	}
	return last, err
}

func path(folder string, step int) string {
	return filepath.Join(folder, fmt.Sprintf(nameFormat, step))
}

// restore returns the last checkpoint, or nil if there is none.
func restore(ctx context.Context, folder string, n int) (u *volley.Array[float32], step int, err error) {
	if step, err = latest(folder); err != nil || step == 0 {
		return nil, 0, err
	}
	u, shape, err := npy.Open[float32](ctx, path(folder, step))
	if err != nil {
		return nil, 0, err
	} else if !slices.Equal(shape, []int{n, n, n}) {
		return nil, 0, fmt.Errorf("%s has the shape %v, but -n is %d", path(folder, step), shape, n)
	}
	fmt.Fprintln(os.Stderr, "going on from step", step)
	return u, step, nil
}

// checkpoint removes the one before only when the new one is safe.
func checkpoint(ctx context.Context, folder string, step int, u *volley.Array[float32], n int) error {
	before, err := latest(folder)
	if err := errors.Join(err, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	if err := npy.Save(ctx, path(folder, step), u, n, n, n); err != nil || before == 0 {
		return err
	}
	return os.Remove(path(folder, before))
}
