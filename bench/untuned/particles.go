package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

type atom struct{ X, Y, Z float32 }

// rdf counts the pairs of a solute atom and a solvent atom by distance, for their radial distribution function.
// The box is periodic, and the bins reach to half its side.
//
//volley:kernel
func rdf(it volley.Item, solvents, bins int, box float32, solute, solvent []atom, counts []int64) {
	a, binWidth := solute[it.X], box/2/float32(bins)
	for _, b := range solvent[:solvents] {
		dx, dy, dz := nearestImage(b.X-a.X, box), nearestImage(b.Y-a.Y, box), nearestImage(b.Z-a.Z, box)
		r := float32(math.Sqrt(float64(dx*dx + dy*dy + dz*dz)))
		if bin := int(r / binWidth); bin < bins {
			counts[bin]++
		}
	}
}

func nearestImage(d, box float32) float32 { return d - box*float32(math.Round(float64(d/box))) }
