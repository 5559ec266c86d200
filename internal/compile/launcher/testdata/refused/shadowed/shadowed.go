package shadowed

import "github.com/volley-hpc/volley"

type error float32

//volley:kernel
func fill(it volley.Item, x []error) { x[it.X] = 1 }
