package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

type bond struct {
	Face, Coupon, Yield float64
	Periods             int64
}

// bonds discounts the payments of each bond.
//
//volley:kernel
func bonds(it volley.Item, all []bond, prices []float64) {
	b := all[it.X]
	price, discount, step := 0.0, 1.0, 1/(1+b.Yield)
	for range b.Periods {
		discount *= step
		price += b.Face * b.Coupon * discount
	}
	prices[it.X] = price + b.Face*discount
}

// average is the moving average of a series of prices.
//
//volley:kernel
func average(it volley.Item, window int, prices, out []float64) {
	sum := 0.0
	for _, p := range prices[it.X : it.X+window] {
		sum += p
	}
	out[it.X] = sum / float64(window)
}

// asian is the payoff of an Asian call on one random path of a price that starts at 100.
//
//volley:kernel reduce=sum
func asian(it volley.Item, steps int, drift, volatility, strike float32) float64 {
	state := uint32(it.X)*2654435761 | 1
	price, total := float32(100), float32(0)
	for range steps {
		state ^= state << 13
		state ^= state >> 17
		state ^= state << 5
		shock := float32(state>>8)/(1<<23) - 1
		price *= float32(math.Exp(float64(drift + volatility*shock)))
		total += price
	}
	return float64(max(total/float32(steps)-strike, 0))
}

type option struct{ Spot, Strike, Years, Volatility float64 }

// binomial prices American puts on a Cox-Ross-Rubinstein tree.
//
//volley:kernel
func binomial(it volley.Item, rate float64, options []option, out []float64) {
	const steps = 100
	o := options[it.X]
	dt := o.Years / steps
	up, discount := math.Exp(o.Volatility*math.Sqrt(dt)), math.Exp(-rate*dt)
	p := (1/discount - 1/up) / (up - 1/up)
	var prices, values [steps + 1]float64
	for j := range values {
		prices[j] = o.Spot * math.Pow(up, float64(2*j-steps))
		values[j] = max(o.Strike-prices[j], 0)
	}
	for t := steps; t > 0; t-- {
		for j := range t {
			prices[j] *= up
			hold := discount * (p*values[j+1] + (1-p)*values[j])
			values[j] = max(hold, o.Strike-prices[j])
		}
	}
	out[it.X] = values[0]
}

// A strategy holds a stock while its fast exponential average is above its slow one. The fields are their smoothing factors.
type strategy struct{ Fast, Slow float64 }

type outcome struct{ Equity, Drawdown float64 }

// backtest runs each strategy over one history of prices, with a fee for each trade.
//
//volley:kernel
func backtest(it volley.Item, days int, fee float64, prices []float64, strategies []strategy, outcomes []outcome) {
	s := strategies[it.X]
	fast, slow := prices[0], prices[0]
	equity, peak, drawdown := 1.0, 1.0, 0.0
	holding := false
	for day := 1; day < days; day++ {
		if holding {
			equity *= prices[day] / prices[day-1]
		}
		fast += s.Fast * (prices[day] - fast)
		slow += s.Slow * (prices[day] - slow)
		if want := fast > slow; want != holding {
			holding = want
			equity *= 1 - fee
		}
		peak = max(peak, equity)
		drawdown = max(drawdown, 1-equity/peak)
	}
	outcomes[it.X] = outcome{equity, drawdown}
}

// irr finds the internal rate of return of each series of cash flows, by Newton's method.
//
//volley:kernel
func irr(it volley.Item, periods int, flows, rates []float64) {
	rate := 0.01
	for range 50 {
		factor, discount := 1/(1+rate), 1.0
		var value, slope float64
		for t, flow := range flows[it.X*periods : (it.X+1)*periods] {
			value += flow * discount
			discount *= factor
			slope -= float64(t) * flow * discount
		}
		step := value / slope
		rate -= step
		if math.Abs(step) < 1e-10 {
			break
		}
	}
	rates[it.X] = rate
}

type quote struct{ Forward, Strike, Years, Price float64 }

// impliedVol finds the volatility at which Black's formula gives each call's undiscounted price.
// Newton's method starts near the point of inflection, from where it converges.
//
//volley:kernel
func impliedVol(it volley.Item, quotes []quote, volatilities []float64) {
	q := quotes[it.X]
	moneyness, root := math.Log(q.Forward/q.Strike), math.Sqrt(q.Years)
	vol := max(math.Sqrt(2*math.Abs(moneyness))/root, 0.05)
	for range 30 {
		d1 := moneyness/(vol*root) + vol*root/2
		price := q.Forward*cumulative(d1) - q.Strike*cumulative(d1-vol*root)
		step := (price - q.Price) / (q.Forward * density(d1) * root)
		vol -= step
		if math.Abs(step) < 1e-7 {
			break
		}
	}
	volatilities[it.X] = vol
}

func density(x float64) float64 { return math.Exp(-x*x/2) * (1 / (math.Sqrt2 * math.SqrtPi)) }

// cumulative is the normal distribution, by Abramowitz and Stegun's polynomial.
func cumulative(x float64) float64 {
	t := 1 / (1 + 0.2316419*math.Abs(x))
	tail := density(x) * t * (0.319381530 + t*(-0.356563782+t*(1.781477937+t*(-1.821255978+t*1.330274429))))
	if x > 0 {
		return 1 - tail
	}
	return tail
}

type contract struct{ Forward, Strike, Years float64 }

// sabr is the Black volatility of each option under the SABR model, by Hagan's formula.
//
//volley:kernel
func sabr(it volley.Item, alpha, beta, rho, nu float64, contracts []contract, volatilities []float64) {
	c := contracts[it.X]
	moneyness, level := math.Log(c.Forward/c.Strike), math.Pow(c.Forward*c.Strike, (1-beta)/2)
	z, smile := nu/alpha*level*moneyness, 1.0
	if math.Abs(z) > 1e-6 {
		smile = z / math.Log((math.Sqrt(1-2*rho*z+z*z)+z-rho)/(1-rho))
	}
	skew := square((1 - beta) * moneyness)
	drift := square((1-beta)*alpha/level)/24 + rho*beta*nu*alpha/(4*level) + (2-3*rho*rho)*nu*nu/24
	volatilities[it.X] = alpha / (level * (1 + skew/24 + skew*skew/1920)) * smile * (1 + drift*c.Years)
}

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

type model struct{ Omega, Alpha, Beta float64 }

// garch is the log-likelihood of each asset's daily returns under its GARCH(1,1) model, which starts at its long-run variance.
//
//volley:kernel
func garch(it volley.Item, days int, models []model, returns, likelihoods []float64) {
	m := models[it.X]
	variance := m.Omega / (1 - m.Alpha - m.Beta)
	var sum float64
	for _, r := range returns[it.X*days : (it.X+1)*days] {
		sum += math.Log(2*math.Pi*variance) + r*r/variance
		variance = m.Omega + m.Alpha*r*r + m.Beta*variance
	}
	likelihoods[it.X] = -sum / 2
}

// rsi is Wilder's relative strength index of each asset, for each day after the first. Until a period has passed, the averages are plain means.
//
//volley:kernel
func rsi(it volley.Item, days, period int, closes, indexes []float64) {
	prices := closes[it.X*days : (it.X+1)*days]
	out := indexes[it.X*(days-1) : (it.X+1)*(days-1)]
	var gain, loss float64
	for t := 1; t < days; t++ {
		change, n := prices[t]-prices[t-1], float64(min(t, period))
		gain = (gain*(n-1) + max(change, 0)) / n
		loss = (loss*(n-1) + max(-change, 0)) / n
		if gain+loss == 0 {
			out[t-1] = 50
		} else {
			out[t-1] = 100 * gain / (gain + loss)
		}
	}
}

// A swap receives a fixed rate each half year, and pays the floating one. Its start is in years from now.
type swap struct {
	Notional, Rate, Start float64
	Payments              int64
}

// swaps values each interest-rate swap on a curve, which has a zero rate for each whole year.
//
//volley:kernel
func swaps(it volley.Item, curve []float64, book []swap, values []float64) {
	s := book[it.X]
	var annuity float64
	for k := range s.Payments {
		annuity += 0.5 * discount(curve, s.Start+0.5*float64(k+1))
	}
	floating := discount(curve, s.Start) - discount(curve, s.Start+0.5*float64(s.Payments))
	values[it.X] = s.Notional * (s.Rate*annuity - floating)
}

func discount(curve []float64, t float64) float64 {
	year := int(t)
	rate := curve[year] + (curve[year+1]-curve[year])*(t-float64(year))
	return math.Exp(-rate * t)
}

// drawdown is the greatest share of its value that each fund has lost from an earlier peak. Each fund has a row of daily values.
//
//volley:kernel
func drawdown(it volley.Item, days int, values, losses []float64) {
	var peak, worst float64
	for _, value := range values[it.X*days : (it.X+1)*days] {
		peak = max(peak, value)
		worst = max(worst, (peak-value)/peak)
	}
	losses[it.X] = worst
}

type loan struct {
	Balance, Rate float64 // the rate is yearly
	Months        int64   // that remain
}

// mortgages is the present value of each fixed-rate loan. Each month has a discount factor, and a share of the balance that is paid early.
//
//volley:kernel
func mortgages(it volley.Item, discounts, prepayments []float64, loans []loan, values []float64) {
	l := loans[it.X]
	balance, rate := l.Balance, l.Rate/12
	payment := balance * rate / (1 - math.Pow(1+rate, -float64(l.Months)))
	var value float64
	for month := range l.Months {
		balance -= payment - balance*rate
		early := balance * prepayments[month]
		value += (payment + early) * discounts[month]
		balance -= early
		payment *= 1 - prepayments[month]
	}
	values[it.X] = value
}

// bollinger gives the bands that lie some standard deviations below and above the moving average of a price.
//
//volley:kernel
func bollinger(it volley.Item, window int, deviations float64, prices, lower, upper []float64) {
	recent := prices[it.X : it.X+window]
	var sum, squares float64
	for _, price := range recent {
		sum += price
	}
	mean := sum / float64(window)
	for _, price := range recent {
		squares += (price - mean) * (price - mean)
	}
	width := deviations * math.Sqrt(squares/float64(window))
	lower[it.X], upper[it.X] = mean-width, mean+width
}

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

// A bracket's Rate, in hundredths of a percent, applies from From up to the next bracket.
type bracket struct{ From, Rate int64 }

// incomeTax is the tax on each income, in cents and rounded to the nearest. The allowance is free of tax,
// and shrinks by half of what is earned above the threshold.
//
//volley:kernel
func incomeTax(it volley.Item, allowance, threshold, bracketCount int, brackets []bracket, incomes, taxes []int64) {
	income := incomes[it.X]
	free := int64(allowance)
	if excess := income - int64(threshold); excess > 0 {
		free = max(free-excess/2, 0)
	}
	taxable := income - free
	var owed int64
	for i, b := range brackets[:bracketCount] {
		if taxable <= b.From {
			break
		}
		top := taxable
		if i+1 < bracketCount {
			top = min(top, brackets[i+1].From)
		}
		owed += (top - b.From) * b.Rate
	}
	taxes[it.X] = (owed + 5000) / 10000
}

// tailDays is how many of 500 days lie beyond a confidence of 99%.
const tailDays = 5

type risk struct{ ValueAtRisk, Shortfall float64 }

// valueAtRisk replays history on each portfolio. It gives the least of the worst losses, and their mean; a gain counts as no loss.
// Each portfolio has a row of exposures to the factors, and each day has a row of their returns.
//
//volley:kernel
func valueAtRisk(it volley.Item, days, factors int, returns, exposures []float64, risks []risk) {
	portfolio := exposures[it.X*factors : (it.X+1)*factors]
	var worst [tailDays]float64 // greatest first
	for day := range days {
		var loss float64
		for f, exposure := range portfolio {
			loss -= exposure * returns[day*factors+f]
		}
		if loss <= worst[tailDays-1] {
			continue
		}
		k := tailDays - 1
		for ; k > 0 && worst[k-1] < loss; k-- {
			worst[k] = worst[k-1]
		}
		worst[k] = loss
	}
	var total float64
	for _, loss := range worst {
		total += loss
	}
	risks[it.X] = risk{ValueAtRisk: worst[tailDays-1], Shortfall: total / tailDays}
}
