// Package launches has a kernel for each way of launching one.
package launches

import "github.com/volley-hpc/volley"

//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) { y[it.X] += a * x[it.X] }

//volley:kernel reduce=sum
func sum(it volley.Item, x []float32) float32 {
	size := it.Size()
	return x[it.X+size.X*(it.Y+size.Y*it.Z)]
}

//volley:kernel reduce=sum along=X
func rowSums(it volley.Item, x []float32) float32 { return sum(it, x) }

//volley:kernel reduce=argmin
func least(it volley.Item, x []float32) float32 { return sum(it, x) }

func larger(a, b float32) float32 { return max(a, b) }

//volley:kernel reduce=larger
func largest(it volley.Item, x []float32) float32 { return sum(it, x) }

//volley:kernel
func tally(it volley.Item, keys []uint8, counts []uint32, lows []int16, masks []uint64, mixed []int32) {
	key := keys[it.X]
	counts[key]++
	lows[key] = min(lows[key], int16(it.X>>8)+1)
	masks[key] &= ^(1 << (it.X & 31))
	if mixed != nil {
		mixed[2*int(key)]++
		mixed[2*int(key)+1] |= int32(it.X)
	}
}

type options struct{ gain int32 }

//volley:kernel reduce=sum
func gained(it volley.Item, from int, o *options) int32 {
	if it.X < from {
		return 1
	}
	return o.gain
}

//volley:kernel
func beyond(it volley.Item, short, out []int32) { out[it.X] = short[:cap(short)][it.X+1] }

//volley:kernel reduce=sum
func endless(_ volley.Item, seed uint64) uint64 {
	for seed != 0 {
		seed ^= seed << 13
		seed ^= seed >> 7
		seed ^= seed << 17
	}
	return seed
}
