package crew

import (
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/fabric"
)

func TestNeighboursInTheSplitAreNeighboursInTheNetwork(t *testing.T) {
	// Ranks are dealt round three hosts, of which the first and the last share a site.
	var places []fabric.Place
	var sites []int
	for rank := range 9 {
		places, sites = append(places, fabric.Place{Host: rank % 3, Region: 1 - rank/3%2}), append(sites, 1-rank%3%2)
	}
	if got, want := splitOrder(places, sites), []int{0, 6, 3, 2, 8, 5, 1, 7, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
