package untuned

import "github.com/volley-hpc/volley"

// An empty slot has a Row of -1.
type slot struct{ Key, Row int32 }

// hashJoin finds the row that each key joins, or -1, in a hash table with linear probing.
// The table's size is a power of two, and it is never full.
//
//volley:kernel
func hashJoin(it volley.Item, size int, table []slot, keys, rows []int32) {
	key := keys[it.X]
	i := int(hash(key)) & (size - 1)
	for table[i].Row >= 0 {
		if table[i].Key == key {
			rows[it.X] = table[i].Row
			return
		}
		i = (i + 1) & (size - 1)
	}
	rows[it.X] = -1
}

func hash(key int32) uint32 {
	h := uint32(key) * 0x9E3779B1
	return h ^ h>>15
}
