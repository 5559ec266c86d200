package unnamed

import (
	"github.com/volley-hpc/volley"

	"example.com/user/refused/unnamed/table"
)

//volley:kernel
func fill(it volley.Item, x []int32) { x[it.X] = table.Entries[it.X].Value }
