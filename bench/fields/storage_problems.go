package fields

import p "github.com/volley-hpc/volley/bench/problem"

var storageProblems = []p.Problem{
	p.New("storage", "raid6", 1<<16, 1<<23, func(size int) p.Job {
		const shards = 8
		return p.Launch(raid6Kernel, p.Over(size), p.Value(shards), p.Value(size), p.Bytes(1, shards*size), p.Exact[byte](size), p.Exact[byte](size))
	}),
}
