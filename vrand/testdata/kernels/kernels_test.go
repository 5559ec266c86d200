package kernels

import (
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/testdevices"
)

func TestStreamsDoNotDependOnTheSplit(t *testing.T) {
	const seed, n = 0xFEDCBA9876543210, 20011
	want := make([]draws, n)
	for i := range want {
		draw(volley.Over(n).Item(i), seed, want)
	}
	for _, device := range testdevices.All() {
		for _, part := range []int{n, 1000, 37, 1} {
			got := make([]draws, n)
			for first := 0; first < n; first += part {
				if err := drawKernel.Run(t.Context(), volley.Over(min(part, n-first)).From(first).On(device), seed, got); err != nil {
					t.Fatal(err)
				}
			}
			for i := range got {
				if got[i] != want[i] {
					t.Fatalf("on %s in parts of %d, item %d drew %+v, want %+v", device.Name(), part, i, got[i], want[i])
				}
			}
		}
	}
}
