package untuned

import "github.com/volley-hpc/volley"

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
