package fields

import (
	"hash/crc32"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var hashingProblems = []p.Problem{
	p.New("hashing", "shard", 1<<15, 1<<23, func(n int) p.Job {
		return p.Launch(shardKernel, p.Over(n), p.Value(1009), p.Words(1, n), p.Exact[uint32](n))
	}),
	p.New("hashing", "fnv", 10_000, 2_000_000, func(n int) p.Job {
		offsets := make([]int32, n+1)
		for i := range n {
			offsets[i+1] = offsets[i] + 4 + int32(workload.Hash(1, i)%29)
		}
		return p.Launch(fnvKernel, p.Over(n), p.In(offsets), p.Bytes(2, int(offsets[n])), p.Exact[uint32](n))
	}),
	p.New("hashing", "murmur", 1<<16, 5_000_000, func(n int) p.Job {
		records := workload.Fill(n, func(i int) [4]uint32 {
			return [4]uint32{workload.Hash(1, i), workload.Hash(2, i), workload.Hash(3, i), workload.Hash(4, i)}
		})
		return p.Launch(murmurKernel, p.Over(n), p.In(records), p.Exact[uint32](n))
	}),
	p.New("hashing", "bloom", 1<<15, 1<<22, func(n int) p.Job {
		const probes = 7
		size := 4 * n // ten bits for each member
		keys := workload.Fill(n, func(i int) uint64 { return p.Word(1, i) })
		return p.Launch(bloomKernel, p.Over(n), p.Value(size), p.Value(probes), p.In(filterOfSome(keys, size, probes)), p.In(keys), p.Exact[bool](n))
	}),
	p.New("hashing", "merkle", 512, 1<<18, func(n int) p.Job {
		return p.Launch(merkleKernel, p.Over(n), p.Bytes(1, 64*n), p.Exact[byte](32*n))
	}),
	p.New("hashing", "xxhash", 8192, 1_500_000, func(n int) p.Job {
		offsets := ragged(1, n, 8, 100)
		return p.Launch(xxhashKernel, p.Over(n), p.Value(2024), p.In(offsets), p.Bytes(2, int(offsets[n])), p.Exact[uint64](n))
	}),
	p.New("hashing", "minhash", 256, 20_000, func(n int) p.Job {
		offsets := ragged(1, n, 40, 200)
		shingles := workload.Fill(int(offsets[n]), func(i int) uint32 { return workload.Hash(2, i) })
		return p.Launch(minHashKernel, p.Over(n), p.Words(3, signatureLength), p.Words(4, signatureLength), p.In(offsets), p.In(shingles),
			p.Exact[uint32](n*signatureLength))
	}),
	p.New("hashing", "jumphash", 1<<13, 2_000_000, func(n int) p.Job {
		return p.Launch(jumpHashKernel, p.Over(n), p.Value(1000), p.Words(1, n), p.Exact[int32](n))
	}),
	p.New("hashing", "simhash", 1024, 80_000, func(n int) p.Job {
		offsets := ragged(1, n, 20, 200)
		return p.Launch(simHashKernel, p.Over(n), p.In(offsets), p.Words(2, int(offsets[n])), p.Exact[uint64](n))
	}),
	p.New("hashing", "siphash", 1<<15, 4_000_000, func(n int) p.Job {
		keys := workload.Fill(n, func(i int) [2]uint64 { return [2]uint64{p.Word(2, i), p.Word(3, i)} })
		return p.Launch(sipHashKernel, p.Over(n), p.Words(1, 2), p.In(keys), p.Exact[uint64](n))
	}),
	p.New("hashing", "adler32", 256, 24_000, func(n int) p.Job {
		return p.Launch(adler32Kernel, p.Over(n), p.Bytes(1, n*pageSize), p.Exact[uint32](n))
	}),
	p.New("hashing", "md5", 512, 60_000, func(n int) p.Job {
		return p.Launch(md5Kernel, p.Over(n), p.Bytes(1, n*chunkSize), p.Exact[[4]uint32](n))
	}),
	p.New("hashing", "crc32c", 1024, 120_000, func(n int) p.Job {
		const size = 512
		return p.Launch(crc32cKernel, p.Over(n), p.Value(size), p.In(crc32.MakeTable(crc32.Castagnoli)[:]), p.Bytes(1, n*size), p.Exact[uint32](n))
	}),
	p.New("hashing", "rendezvous", 1<<13, 2_000_000, func(n int) p.Job {
		const servers = 20
		return p.Launch(rendezvousKernel, p.Over(n), p.Value(servers), p.Words(1, servers), p.Words(2, n), p.Exact[int32](n))
	}),
	p.New("hashing", "sha3", 1024, 200_000, func(n int) p.Job {
		return p.Launch(sha3Kernel, p.Over(n), p.Bytes(1, n*messageSize), p.Exact[[32]byte](n))
	}),
	p.New("hashing", "gear", 128, 12_800, func(n int) p.Job {
		const size = 6000
		return p.Launch(gearKernel, p.Over(n), p.Value(size), p.Words(1, 256), p.Bytes(2, n*size), p.Exact[int32](n*mostChunks(size)), p.Exact[int32](n))
	}),
	p.New("hashing", "hyperloglog", 128, 32_000, func(pages int) p.Job {
		offsets := make([]int32, pages+1)
		for i := range pages {
			offsets[i+1] = offsets[i] + int32(100+workload.Hash(1, i)%800)
		}
		return p.Launch(hyperLogLogKernel, p.Over(pages), p.In(offsets), p.Words(2, int(offsets[pages])), p.Exact[uint8](pages*sketchSize))
	}),
	p.New("hashing", "hashjoin", 1<<15, 1<<23, func(n int) p.Job {
		// The table is half full, and a fifth of the keys are not in it.
		size := n / 2
		keys := workload.Fill(n, func(i int) int32 { return keyOf(int(workload.Hash(2, i) % uint32(size*5/8))) })
		return p.Launch(hashJoinKernel, p.Over(n), p.Value(size), p.In(hashTable(size, size/2)), p.In(keys), p.Exact[int32](n))
	}),
}

// filterOfSome returns a Bloom filter that holds two fifths of the keys, chosen at random.
func filterOfSome(keys []uint64, size, probes int) []uint64 {
	filter := make([]uint64, size/64)
	for k, key := range keys {
		if workload.Unit(2, k) >= 0.4 {
			continue
		}
		h1, h2 := hashes(key)
		for i := range probes {
			bit := (h1 + uint32(i)*h2) & uint32(size-1)
			filter[bit/64] |= 1 << (bit % 64)
		}
	}
	return filter
}

// keyOf differs for each row.
func keyOf(row int) int32 { return int32(workload.Hash(1, row)) }

func hashTable(size, rows int) []slot {
	table := workload.Fill(size, func(int) slot { return slot{Row: -1} })
	for row := range rows {
		i := int(hashKey(keyOf(row))) & (size - 1)
		for table[i].Row >= 0 {
			i = (i + 1) & (size - 1)
		}
		table[i] = slot{keyOf(row), int32(row)}
	}
	return table
}
