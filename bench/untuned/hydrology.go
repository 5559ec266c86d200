package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// A weather is one day at one place.
type weather struct {
	Coldest, Warmest float64 // °C
	Humidity         float64 // %
	Wind             float64 // m/s, at a height of 2 m
	Radiation        float64 // net, MJ/m²
	Elevation        float64 // m
}

// penman is the water that grass loses to the air in a day, in millimetres, by the Penman-Monteith equation of FAO 56.
//
//volley:kernel
func penman(it volley.Item, days []weather, losses []float64) {
	w := days[it.X]
	mean := (w.Coldest + w.Warmest) / 2
	pressure := 101.3 * math.Pow((293-0.0065*w.Elevation)/293, 5.26)
	gamma := 0.000665 * pressure
	slope := 4098 * saturation(mean) / math.Pow(mean+237.3, 2) //nolint:staticcheck // as its formula has it
	saturated := (saturation(w.Coldest) + saturation(w.Warmest)) / 2
	deficit := saturated * (1 - w.Humidity/100)
	losses[it.X] = (0.408*slope*w.Radiation + gamma*900/(mean+273)*w.Wind*deficit) / (slope + gamma*(1+0.34*w.Wind))
}

// saturation is the vapour pressure of saturated air, in kPa.
func saturation(celsius float64) float64 {
	return 0.6108 * math.Exp(17.27*celsius/(celsius+237.3))
}
