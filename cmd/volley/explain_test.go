package main

import (
	"maps"
	"testing"
)

func TestExplain(t *testing.T) {
	const header = "package k\n\nimport \"" + modulePath + "\"\n\n//volley:kernel\n"
	enterModule(t, map[string]string{
		"k.go":      header + "func double(it volley.Item, x []int32) { x[it.X] = 2 * x[it.X] >> 1 }\n",
		"racy/k.go": header + "func carry(it volley.Item, x []int32) { x[it.X] = x[it.X-1] }\n",
		"none/k.go": "package k\n",
	})
	before := snapshot(t)

	wantText(t, volley(t, exitSuccess, "explain"), "k.go:6: kernel double", "x: read and written", "contiguous")
	wantText(t, volley(t, exitSuccess, "explain", "double", "./..."), "kernel double")
	wantText(t, volley(t, exitSuccess, "explain", "-stage", "avx2", "double"), "TEXT")
	wantText(t, volley(t, exitFailure, "explain", "./racy"), "racy/k.go:6:")
	wantText(t, volley(t, exitSuccess, "explain", "-stage=lowered", "./racy"), "racy/k.go:6: kernel carry")
	wantText(t, volley(t, exitFailure, "explain", "./none"), "volley explain: no function in ./none is marked")
	wantText(t, volley(t, exitFailure, "explain", "triple"), "the kernels are double")
	wantText(t, volley(t, exitUsage, "explain", "-stage", "parsed"), "the stages are lowered")

	if !maps.Equal(snapshot(t), before) {
		t.Error("explain changed a file")
	}
}
