package main

import (
	"testing"

	"github.com/volley-hpc/volley/bench/workload"
)

func TestChecksums(t *testing.T) {
	for _, w := range workload.All {
		if err := w.Verify(goroutines{}, workload.Small); err != nil {
			t.Errorf("%s: %v", w.Name, err)
		}
	}
}
