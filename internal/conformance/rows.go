package conformance

import "github.com/volley-hpc/volley"

// differenceHalves has the items of each Y work on their own half of a row.
//
//volley:kernel
func differenceHalves(it volley.Item, n int, rows []int32) {
	first := it.X*2*n + it.Y*n
	for range n {
		for j := range n - 1 {
			rows[first+j] = rows[first+j+1] - rows[first+j]
		}
	}
}

// hashAndCarry goes over a row many times, and then reads beyond the length of spare.
//
//volley:kernel
func hashAndCarry(it volley.Item, n, count, length int, rows, dst, spare []int32) {
	var hash int32
	for range n {
		for _, v := range rows[it.X*n : (it.X+1)*n] {
			hash = hash*3 + v
		}
	}
	src := spare[:length]
	for j := range count {
		hash = hash*5 + src[it.X*32+j]
		dst[it.X*32+j] = hash
	}
}

// sumPicked adds up the rows that an item's stretch of a list picks.
//
//volley:kernel
func sumPicked(it volley.Item, n, each int, table, picks, sums []int32) {
	sum := sums[it.X*n : (it.X+1)*n]
	for _, pick := range picks[it.X*each : (it.X+1)*each] {
		row := table[int(pick)*n:]
		for k := range sum {
			sum[k] += row[k]
		}
	}
}

// addWeighted adds the rows of a table that start at some places to a row that items may share.
//
//volley:kernel
func addWeighted(it volley.Item, n, pitch int, starts, places, table, sums []int32) {
	for e := starts[it.X]; e < starts[it.X+1]; e++ {
		row := table[places[e]:]
		for k := range n {
			sums[it.X*pitch+k] += e * row[k]
		}
	}
}

// smoothRow has each kind of border, and a total. A reach over 1 overruns the row.
//
//volley:kernel
func smoothRow(it volley.Item, width, reach int, pixels, smooth, totals []int32) {
	row, total := pixels[it.X*width:(it.X+1)*width], int32(0)
	for x := range width {
		v := row[max(x-2, 0)] + 3*row[(x+1)%width]
		if x > 0 && x < width-1 {
			v += 5 * row[x+reach]
		}
		smooth[it.X*width+x], total = v, total+v
	}
	totals[it.X] = total
}
