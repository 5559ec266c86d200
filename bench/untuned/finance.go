package untuned

import "github.com/volley-hpc/volley"

type trade struct{ Price, Size float64 }

type candle struct{ Open, High, Low, Close, Volume, MeanPrice float64 }

// candles sums up the trades of each interval, with their mean price by volume. No interval is empty.
//
//volley:kernel
func candles(it volley.Item, starts []int32, trades []trade, out []candle) {
	interval := trades[starts[it.X]:starts[it.X+1]]
	open := interval[0].Price
	c := candle{Open: open, High: open, Low: open, Close: interval[len(interval)-1].Price}
	var turnover float64
	for _, t := range interval {
		c.High, c.Low = max(c.High, t.Price), min(c.Low, t.Price)
		c.Volume += t.Size
		turnover += t.Price * t.Size
	}
	c.MeanPrice = turnover / c.Volume
	out[it.X] = c
}
