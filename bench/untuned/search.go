package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// absmax quantises each embedding to int8, with a scale of its own.
//
//volley:kernel
func absmax(it volley.Item, dim int, vectors []float32, codes []int8, scales []float32) {
	v := vectors[it.X*dim : (it.X+1)*dim]
	largest := float32(1e-12)
	for _, x := range v {
		largest = max(largest, float32(math.Abs(float64(x))))
	}
	scale := largest / 127
	for k, x := range v {
		codes[it.X*dim+k] = int8(math.Round(float64(x / scale)))
	}
	scales[it.X] = scale
}

// A place is in degrees.
type place struct{ Lat, Lon float64 }

// haversine is the distance over the Earth from one place to each of many.
//
//volley:kernel
func haversine(it volley.Item, lat, lon float64, places []place, km []float64) {
	const radius, radians = 6371, math.Pi / 180
	to := places[it.X]
	sinLat, sinLon := math.Sin((to.Lat-lat)*radians/2), math.Sin((to.Lon-lon)*radians/2)
	a := sinLat*sinLat + math.Cos(lat*radians)*math.Cos(to.Lat*radians)*sinLon*sinLon
	km[it.X] = 2 * radius * math.Asin(math.Sqrt(a))
}
