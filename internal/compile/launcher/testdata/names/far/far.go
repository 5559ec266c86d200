// Package far holds an exported kernel.
package far

import "github.com/volley-hpc/volley"

//volley:kernel reduce=max
func Largest(it volley.Item, x []int16) int16 { return x[it.X] }
