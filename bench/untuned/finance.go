package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

const tradingDays = 252

type ratios struct{ Sharpe, Sortino float64 }

// sharpe gives each fund's yearly Sharpe and Sortino ratios, over a riskless yearly rate. Each fund has a row of daily values.
//
//volley:kernel
func sharpe(it volley.Item, days int, rate float64, values []float64, out []ratios) {
	row := values[it.X*days : (it.X+1)*days]
	var sum, squares, downside float64
	for day := 1; day < len(row); day++ {
		excess := row[day]/row[day-1] - 1 - rate/tradingDays
		sum += excess
		squares += excess * excess
		if excess < 0 {
			downside += excess * excess
		}
	}
	n := float64(days - 1)
	mean := sum / n
	deviation := math.Sqrt((squares - n*mean*mean) / (n - 1))
	out[it.X] = ratios{
		Sharpe:  mean / deviation * math.Sqrt(tradingDays),
		Sortino: mean / math.Sqrt(downside/n) * math.Sqrt(tradingDays),
	}
}
