package untuned

import "github.com/volley-hpc/volley"

// jumpHash gives each key a bucket, by Lamping and Veach's jump consistent hash.
//
//volley:kernel
func jumpHash(it volley.Item, buckets int, keys []uint64, out []int32) {
	key := keys[it.X]
	bucket, next := -1, 0
	for next < buckets {
		bucket = next
		key = key*2862933555777941757 + 1
		next = int(float64(bucket+1) * (1 << 31 / float64(key>>33+1)))
	}
	out[it.X] = int32(bucket)
}
