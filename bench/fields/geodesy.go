package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// The WGS 84 ellipsoid. The radii are in metres, and the eccentricities are squared.
const (
	equatorialRadius   = 6378137.0
	polarRadius        = equatorialRadius * (1 - 1/298.257223563)
	eccentricity       = 1 - polarRadius*polarRadius/(equatorialRadius*equatorialRadius)
	secondEccentricity = eccentricity / (1 - eccentricity)
)

// geodetic turns Earth-centred positions into latitudes and longitudes, in degrees, and heights, by Bowring's formula.
//
//volley:kernel
func geodetic(it volley.Item, positions []vector, latitudes, longitudes, heights []float64) {
	at := positions[it.X]
	fromAxis := math.Hypot(at.X, at.Y)
	sin, cos := math.Sincos(math.Atan2(at.Z*equatorialRadius, fromAxis*polarRadius))
	latitude := math.Atan2(at.Z+secondEccentricity*polarRadius*sin*sin*sin, fromAxis-eccentricity*equatorialRadius*cos*cos*cos)
	sin, cos = math.Sincos(latitude)
	latitudes[it.X] = latitude * 180 / math.Pi
	longitudes[it.X] = math.Atan2(at.Y, at.X) * 180 / math.Pi
	heights[it.X] = fromAxis*cos + at.Z*sin - equatorialRadius*math.Sqrt(1-eccentricity*sin*sin)
}
