package conformance

import "github.com/volley-hpc/volley"

// visit counts each item's runs. Its loop makes even short ranges worth sharing among threads.
//
//volley:kernel
func visit(it volley.Item, seed uint32, rounds int, runs []uint8, hashes []uint32) {
	runs[it.X]++
	hashes[it.X] = scramble(seed+uint32(it.X), rounds)
}

func scramble(v uint32, rounds int) uint32 {
	for range rounds {
		v = (v^v>>15)*0x2c1b3c6d + 1
	}
	return v
}

//volley:kernel
func addBytes(it volley.Item, step uint8, bytes []uint8) {
	bytes[it.X] += step
}

// locate records each item's place and its range's size, six numbers for an item.
//
//volley:kernel
func locate(it volley.Item, x0, y0, z0 int, places []int) {
	size := it.Size()
	at := 6 * (((it.Z-z0)*size.Y+it.Y-y0)*size.X + it.X - x0)
	places[at], places[at+1], places[at+2] = it.X, it.Y, it.Z
	places[at+3], places[at+4], places[at+5] = size.X, size.Y, size.Z
}

// leaveEarly reaches an access at far only for an exit above 3.
//
//volley:kernel
func leaveEarly(it volley.Item, far int, exits []int32, out []int32) {
	exit := exits[it.X]
	for range 3 {
		if exit == 0 {
			break
		}
		if exit <= 2 {
			continue
		}
		if exit == 3 {
			return
		}
		out[far] = exits[far]
	}
}

//volley:kernel
func maze(it volley.Item, in []int32, out []int32) {
	v, score := in[it.X], int32(0)
rows:
	for row := int32(0); row < v&7; row++ {
		for column := v >> 3 & 7; column > 0; column-- {
			switch (row + column + v>>6) & 7 {
			case 0:
				continue
			case 1:
				if v&512 != 0 || row > 2 && column < 3 {
					continue rows
				}
				score += 100
				fallthrough
			case 2:
				if score > 300 {
					break
				}
				score += 7
			case 3:
				if v&1024 != 0 && (row == 1 || column == 2) {
					break rows
				} else if v&2048 != 0 && score&1 == 1 {
					out[it.X] = -score
					return
				} else if odd := row&1 != 0; !odd && v&4096 == 0 {
					score *= 3
				}
			}
			score++
		}
		score ^= row
	}
	out[it.X] = score
}

// spin never ends for the item at stuck, whose value stays odd.
//
//volley:kernel
func spin(it volley.Item, stuck int, factor uint32, out []uint32) {
	v := uint32(2)
	if it.X == stuck {
		v = 1
	}
	for v != 0 {
		v *= factor
		if it.X != stuck {
			v <<= 8
		}
	}
	out[it.X] = v
}

//volley:kernel
func spinIdly(it volley.Item) {
	for {
		if it.X < 0 {
			return
		}
	}
}

// churn keeps vectors, a total and its slices in use across pauses.
//
//volley:kernel reduce=sum
func churn(it volley.Item, rounds int, in, out []uint32) uint32 {
	v := in[it.X]
	for round := range rounds {
		v = v*5 + in[round&63]
	}
	out[it.X] = v
	return v
}
