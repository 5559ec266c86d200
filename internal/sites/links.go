package sites

import (
	"math"
	"strconv"

	"github.com/volley-hpc/volley/internal/wide"
)

// A Map is the sites of a job.
type Map struct {
	Site  []int      // of each host
	Names []string   // of each site
	Links wide.Costs // between sites; zero where not yet known
}

// DefaultName names a site that was found by probes.
func DefaultName(site int) string { return "site" + strconv.Itoa(site) }

// Rounds returns how many rounds of bandwidth probes n sites run. In round r, from 1,
// site i sends to site (i+r) mod n, so that no two probes share an uplink's direction.
func Rounds(n int) int { return min(n/2, 3) }

// Complete fills in the bandwidths that were not measured, from the opposite direction
// or else from what the two sites achieved with others. A link not much slower than
// that is given the benefit of the doubt: using it corrects a forecast that is too
// good, whereas one that is too bad keeps it out of the trees.
func Complete(measured wide.Costs) wide.Costs {
	const doubt = 3
	best := make([]float64, len(measured))
	for u := range measured {
		best[u] = math.Inf(1)
		for v := range measured {
			for _, perByte := range [...]float64{measured[u][v].PerByte, measured[v][u].PerByte} {
				if perByte > 0 {
					best[u] = min(best[u], perByte)
				}
			}
		}
	}
	return wide.NewCosts(len(measured), func(u, v int) wide.Link {
		link, back := measured[u][v], measured[v][u]
		if link.Latency == 0 {
			link.Latency = back.Latency
		}
		if link.PerByte == 0 {
			link.PerByte = back.PerByte
		}
		if likely := max(best[u], best[v]); link.PerByte < doubt*likely {
			link.PerByte = likely
		}
		return link
	})
}
