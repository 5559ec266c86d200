// Package lib is imported by a kernel.
package lib

// A Gain is a factor.
type Gain float64

// Times scales v.
func (g Gain) Times(v float64) float64 { return float64(g) * v }
