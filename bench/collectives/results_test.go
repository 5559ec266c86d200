package main

import "testing"

func TestEachRowIsComparedWithItsBestPeer(t *testing.T) {
	var r results
	for _, launch := range []struct{ variant, text string }{
		{"", "peer\top\tbytes\tmedian_us\na\tnoop\t0\t9\na\tbcast\t8\t1\nb\tbcast\t8\t8\na\treduce\t8\t3\nb\treduce\t8\t2\n"},
		{"", "peer\top\tbytes\tmedian_us\na\tbcast\t8\t9\na\tbcast\t8\t9\n"}, // one lucky launch does not make a the best
		{"volley", "op\tbytes\tmedian_us\nnoop\t0\t1\nbcast\t8\t1\nreduce\t8\t4\n"},
	} {
		if err := r.add(launch.variant, launch.text); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := r.summary("volley"), "geometric mean 2.00x, worst 0.50x (reduce, 8 bytes)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := r.add("volley", "op\tmedian_us\nbcast\tslow\n"); err == nil {
		t.Error("a time that is no number was accepted")
	}
}
