package untuned

import p "github.com/volley-hpc/volley/bench/problem"

// All lists the problems.
var All []p.Problem
