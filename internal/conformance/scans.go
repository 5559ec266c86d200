package conformance

import "github.com/volley-hpc/volley"

// runningTotals stores a row's sums before each element and its peaks after, and counts its rises.
//
//volley:kernel
func runningTotals(it volley.Item, starts []int32, in []int16, sums []int, peaks []int16, rises []int32) {
	sum, peak, least, last, count := it.X, int16(-9), int8(99), int16(0), int32(0)
	for i := starts[it.X]; i < starts[it.X+1]; i++ {
		sums[i] = sum
		sum -= int(in[i])
		peak = max(peak, in[i]>>9)
		least = min(least, int8(i))
		peaks[i] = peak - int16(least)
		if in[i] > last {
			count++
		}
		last = in[i]
	}
	rises[it.X] = count + 1000*int32(last) + int32(sum)
}

// keepOdd packs the odd elements of a row, and their places, into room that may be too small.
//
//volley:kernel
func keepOdd(it volley.Item, starts, rooms []int32, in, kept []int16, places []int, counts []int32) {
	room, at, k := kept[rooms[it.X]:rooms[it.X+1]], places[rooms[it.X]:], int32(0)
	for i, v := range in[starts[it.X]:starts[it.X+1]] {
		if v&1 == 0 {
			continue
		}
		at[k] = i
		room[k] = v
		k++
	}
	counts[it.X] = k
}

// spreadOdd undoes keepOdd, with zeros for the elements that it left out.
//
//volley:kernel
func spreadOdd(it volley.Item, starts, rooms []int32, in, kept, out []int16) {
	room, row, k := kept[rooms[it.X]:rooms[it.X+1]], out[starts[it.X]:starts[it.X+1]], 0
	for i, v := range in[starts[it.X]:starts[it.X+1]] {
		if v&1 == 1 {
			row[i] = room[k]
			k++
		} else {
			row[i] = 0
		}
	}
}

// peakByKey stores to a key's element only where a value beats it.
//
//volley:kernel
func peakByKey(it volley.Item, starts []int32, in, peaks []int16) {
	own := peaks[it.X*64:][:64]
	clear(own)
	for _, v := range in[starts[it.X]:starts[it.X+1]] {
		if v > own[v&63] {
			own[v&63] = v
		}
	}
}
