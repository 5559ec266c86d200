// seed 1, axes 2, portable true

package main

import "github.com/volley-hpc/volley"

//volley:kernel
func sample(it volley.Item, w, h int, inUint8, outUint8 []uint8) {
	sum := 0
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			sum += int(inUint8[min(max(it.Y+dy, 0), h-1)*w+min(max(it.X+dx, 0), w-1)])
		}
	}
	outUint8[it.Y*w+it.X] = uint8(sum / 9)
}
