package taken

import "github.com/volley-hpc/volley"

var volley_pause int

//volley:kernel
func fill(it volley.Item, x []int32) { x[it.X] = 1 }
