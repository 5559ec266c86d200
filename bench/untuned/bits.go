package untuned

import "github.com/volley-hpc/volley"

const rowsPerPage = 1024

// nulls spreads the values of each page of a Parquet column, which stores none for a null, over the rows whose bit is set.
// The other rows get 0.
//
//volley:kernel
func nulls(it volley.Item, starts []int32, valid []byte, values, column []int32) {
	next := starts[it.X]
	for row := it.X * rowsPerPage; row < (it.X+1)*rowsPerPage; row++ {
		if valid[row/8]&(1<<(row%8)) != 0 {
			column[row] = values[next]
			next++
		} else {
			column[row] = 0
		}
	}
}
