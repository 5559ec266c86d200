package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var financeProblems = []p.Problem{
	p.New("finance", "bonds", 5000, 1_000_000, func(n int) p.Job {
		all := workload.Fill(n, func(i int) bond {
			return bond{1000, 0.04 * float64(workload.Unit(1, i)), 0.05 * float64(workload.Unit(2, i)), 1 + int64(workload.Hash(3, i)%60)}
		})
		return p.Launch(bondsKernel, p.Over(n), p.In(all), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("finance", "average", 1<<15, 1<<22, func(n int) p.Job {
		const window = 20
		prices := workload.Fill(n+window-1, func(i int) float64 { return 100 + float64(workload.Unit(1, i)) })
		return p.Launch(averageKernel, p.Over(n), p.Value(window), p.In(prices), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("finance", "asian", 2048, 1<<18, func(n int) p.Job {
		return p.Launch(asianKernel, p.Over(n), p.Value(52), p.Value[float32](0.001), p.Value[float32](0.05), p.Value[float32](100), p.Result[float64]().Within(1e-4))
	}),
	p.New("finance", "binomial", 256, 20_000, func(n int) p.Job {
		options := workload.Fill(n, func(i int) option {
			return option{between(1, i, 80, 120), between(2, i, 80, 120), between(3, i, 0.1, 2), between(4, i, 0.1, 0.5)}
		})
		return p.Launch(binomialKernel, p.Over(n), p.Value(0.04), p.In(options), p.Exact[float64](n).Within(1e-10))
	}),
	p.New("finance", "backtest", 256, 80_000, func(n int) p.Job {
		const days = 252
		prices := []float64{100}
		for day := 1; day < days; day++ {
			prices = append(prices, prices[day-1]*between(1, day, 0.975, 1.026))
		}
		strategies := workload.Fill(n, func(i int) strategy { return strategy{2 / between(2, i, 3, 20), 2 / between(3, i, 25, 100)} })
		return p.Launch(backtestKernel, p.Over(n), p.Value(days), p.Value(0.001), p.In(prices), p.In(strategies), p.Exact[outcome](n).Within(1e-12))
	}),
	p.New("finance", "irr", 1024, 150_000, func(n int) p.Job {
		const periods = 61
		flows := workload.Fill(n*periods, func(i int) float64 {
			if i%periods == 0 {
				return -2000 - 3500*float64(workload.Unit(1, i))
			}
			return 50 + 100*float64(workload.Unit(2, i))
		})
		return p.Launch(irrKernel, p.Over(n), p.Value(periods), p.In(flows), p.Exact[float64](n).Within(1e-12))
	}),
	p.New("finance", "impliedvol", 2048, 600_000, func(n int) p.Job {
		return p.Launch(impliedVolKernel, p.Over(n), p.In(workload.Fill(n, call)), p.Exact[float64](n).Within(1e-7))
	}),
	p.New("finance", "sabr", 4096, 2_000_000, func(n int) p.Job {
		contracts := workload.Fill(n, func(i int) contract {
			return contract{between(1, i, 0.02, 0.05), between(2, i, 0.01, 0.08), between(3, i, 0.25, 10)}
		})
		return p.Launch(sabrKernel, p.Over(n), p.Value(0.04), p.Value(0.6), p.Value(-0.25), p.Value(0.4), p.In(contracts), p.Exact[float64](n).Within(1e-9))
	}),
	p.New("finance", "candles", 1024, 150_000, func(n int) p.Job {
		starts := ragged(1, n, 1, 120)
		trades := workload.Fill(int(starts[n]), func(i int) trade { return trade{between(2, i, 99, 101), float64(1 + workload.Hash(3, i)%500)} })
		return p.Launch(candlesKernel, p.Over(n), p.In(starts), p.In(trades), p.Exact[candle](n).Within(1e-13))
	}),
	p.New("finance", "garch", 512, 48_000, func(n int) p.Job {
		const days = 252
		models := workload.Fill(n, func(i int) model {
			return model{between(1, i, 5e-6, 2e-5), between(2, i, 0.03, 0.1), between(3, i, 0.8, 0.89)}
		})
		returns := workload.Fill(n*days, func(i int) float64 { return between(4, i, -0.02, 0.02) + between(5, i, -0.02, 0.02) })
		return p.Launch(garchKernel, p.Over(n), p.Value(days), p.In(models), p.In(returns), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("finance", "rsi", 256, 32_000, func(n int) p.Job {
		const days, period = 252, 14
		return p.Launch(rsiKernel, p.Over(n), p.Value(days), p.Value(period), p.In(closingPrices(n, days)), p.Exact[float64](n*(days-1)).Within(1e-11))
	}),
	p.New("finance", "swaps", 2048, 400_000, func(n int) p.Job {
		curve := workload.Fill(33, func(year int) float64 { return 0.045 - 0.02*math.Exp(-float64(year)/5) })
		book := workload.Fill(n, func(i int) swap {
			years := []int64{1, 2, 3, 5, 5, 7, 10, 10, 15, 20, 30}[workload.Hash(4, i)%11]
			return swap{between(1, i, 1, 100), between(2, i, 0.02, 0.05), between(3, i, 0, 1), 2 * years}
		})
		return p.Launch(swapsKernel, p.Over(n), p.In(curve), p.In(book), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("finance", "drawdown", 256, 60_000, func(n int) p.Job {
		const days = 252
		values := make([]float64, n*days)
		for i := range values {
			values[i] = 100
			if i%days > 0 {
				values[i] = values[i-1] * between(1, i, 0.98, 1.021)
			}
		}
		return p.Launch(drawdownKernel, p.Over(n), p.Value(days), p.In(values), p.Exact[float64](n).Within(1e-14))
	}),
	p.New("finance", "mortgages", 2048, 200_000, func(n int) p.Job {
		const longest = 360
		discounts := workload.Fill(longest, func(month int) float64 { return math.Exp(-0.04 * float64(month+1) / 12) })
		prepayments := workload.Fill(longest, func(month int) float64 { return 1 - math.Pow(1-0.002*float64(min(month+1, 30)), 1.0/12) })
		loans := workload.Fill(n, func(i int) loan {
			return loan{between(1, i, 50_000, 800_000), between(2, i, 0.025, 0.075), longest - int64(workload.Hash(3, i)%240)}
		})
		return p.Launch(mortgagesKernel, p.Over(n), p.In(discounts), p.In(prepayments), p.In(loans), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("finance_nosvml", "bollinger", 1<<14, 4_000_000, func(n int) p.Job {
		const window = 20
		prices, price := make([]float64, n+window-1), 100.0
		for i := range prices {
			price *= 1 + between(1, i, -0.001, 0.001)
			prices[i] = price
		}
		return p.Launch(bollingerKernel, p.Over(n), p.Value(window), p.Value(2.0), p.In(prices), p.Exact[float64](n).Within(1e-13), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("finance_nosvml", "sharpe", 256, 64_000, func(n int) p.Job {
		const days = tradingDays + 1
		values := make([]float64, n*days)
		for i := range values {
			values[i] = 100
			if i%days > 0 {
				values[i] = values[i-1] * between(1, i, 0.98, 1.021)
			}
		}
		return p.Launch(sharpeKernel, p.Over(n), p.Value(days), p.Value(0.03), p.In(values), p.Exact[ratios](n).Within(1e-11))
	}),
	p.New("finance_nosvml", "incometax", 1<<15, 8_000_000, func(n int) p.Job {
		brackets := []bracket{{0, 1900}, {230_000, 2000}, {1_400_000, 2100}, {3_100_000, 4200}, {6_240_000, 4500}, {12_500_000, 4800}}
		incomes := workload.Fill(n, func(i int) int64 { return int64(3e6 * math.Exp(between(1, i, -1, 1)+between(2, i, -1, 1))) })
		return p.Launch(incomeTaxKernel, p.Over(n), p.Value(1_257_000), p.Value(10_000_000), p.Value(len(brackets)), p.In(brackets),
			p.In(incomes), p.Exact[int64](n))
	}),
	p.New("finance_nosvml", "valueatrisk", 256, 20_000, func(n int) p.Job {
		const days, factors = 500, 20
		returns := workload.Fill(days*factors, func(i int) float64 { return between(1, i/factors, -0.01, 0.01) + between(2, i, -0.02, 0.02) })
		exposures := workload.Fill(n*factors, func(i int) float64 { return between(3, i, -5000, 10_000) })
		return p.Launch(valueAtRiskKernel, p.Over(n), p.Value(days), p.Value(factors), p.In(returns), p.In(exposures), p.Exact[risk](n).Within(1e-12))
	}),
}

// call returns quote i, priced at a volatility of 15 to 60%.
func call(i int) quote {
	const forward = 100
	strike, years := between(1, i, 80, 125), between(2, i, 0.25, 2)
	deviation := between(3, i, 0.15, 0.6) * math.Sqrt(years)
	d1 := math.Log(forward/strike)/deviation + deviation/2
	return quote{forward, strike, years, forward*cumulative(d1) - strike*cumulative(d1-deviation)}
}

// closingPrices returns a random walk for each asset, in whole cents.
func closingPrices(assets, days int) []float64 {
	closes := make([]float64, assets*days)
	for i := range closes {
		price := between(1, i, 10, 200)
		if i%days > 0 {
			price = closes[i-1] * between(2, i, 0.98, 1.02)
		}
		closes[i] = math.Round(100*price) / 100
	}
	return closes
}
