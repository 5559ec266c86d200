package untuned

import p "github.com/volley-hpc/volley/bench/problem"

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{}
