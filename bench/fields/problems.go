package fields

import (
	"image/color"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("images", "grayscale", 1<<17, 1<<24, func(n int) p.Job {
		return p.Launch(grayscaleKernel, p.Over(n), p.Bytes(1, 4*n), p.Exact[uint8](n))
	}),
	p.New("images", "blend", 1<<16, 1<<23, func(n int) p.Job {
		return p.Launch(blendKernel, p.Over(n), p.In(pixels(1, n)), p.In(pixels(2, n)), p.Exact[color.NRGBA](n))
	}),
	p.New("images", "sobel", 600, 6000, func(n int) p.Job {
		return p.Launch(sobelKernel, p.Over(n, n), p.Value(n), p.Value(n), p.Bytes(1, n*n), p.Exact[uint8](n*n))
	}),
	p.New("images", "resize", 160, 2000, func(n int) p.Job {
		from := n * 11 / 8
		return p.Launch(resizeKernel, p.Over(n, n), p.Value(from), p.Value(n),
			p.Bytes(1, 4*from*from), p.Exact[uint8](4*n*n).Within(1))
	}),
	p.New("images", "yuv", 360, 4000, func(n int) p.Job {
		return p.Launch(yuvKernel, p.Over(n, n), p.Value(n), p.Bytes(1, n*n), p.Bytes(2, n*n/4), p.Bytes(3, n*n/4), p.Exact[uint8](4*n*n))
	}),
	p.New("images", "median", 640, 6000, func(n int) p.Job {
		return p.Launch(medianKernel, p.Over(n, n), p.Value(n), p.Bytes(1, n*n), p.Exact[uint8](n*n))
	}),

	p.New("search", "scoreint8", 4000, 500_000, func(n int) p.Job {
		const dim = 192
		signed := func(stream uint32, n int) p.Arg {
			return p.In(workload.Fill(n, func(i int) int8 { return int8(workload.Hash(stream, i)) }))
		}
		return p.Launch(scoreInt8Kernel, p.Over(n), p.Value(dim), signed(1, dim), signed(2, n*dim), p.Exact[int32](n))
	}),
	p.New("search", "distance", 2000, 200_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(distanceKernel, p.Over(n), p.Value(dim), p.Between(1, dim, 0, 1), p.Between(2, n*dim, 0, 1), p.Floats(n))
	}),
	p.New("search", "hamming", 1<<15, 3_000_000, func(n int) p.Job {
		codes := workload.Fill(n, func(i int) code { return code{p.Word(2, i), p.Word(3, i), p.Word(4, i), p.Word(5, i)} })
		return p.Launch(hammingKernel, p.Over(n), p.Words(1, 4), p.In(codes), p.Exact[int32](n))
	}),
	p.New("search", "nearest", 10_000, 2_000_000, func(n int) p.Job {
		const k = 32
		return p.Launch(nearestKernel, p.Over(n), p.Value(k), points(1, k), points(2, n), p.Exact[int32](n))
	}),
	p.New("search", "cosine", 750, 60_000, func(n int) p.Job {
		const dim = 384
		return p.Launch(cosineKernel, p.Over(n), p.Value(dim), p.Between(1, dim, -0.09, 0.09), p.Between(2, n*dim, -1, 1), p.Floats(n))
	}),
	p.New("search", "quantised", 30_000, 6_000_000, func(n int) p.Job {
		return p.Launch(quantisedKernel, p.Over(n), p.Between(1, subspaces*256, 0, 1), p.Bytes(2, n*subspaces), p.Floats(n))
	}),
	p.New("search", "centroids", 50_000, 5_000_000, func(n int) p.Job {
		const k = 64
		cluster := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(2, i) % k) })
		return p.Launch(centroidsKernel, p.Over(n), points(1, n), p.In(cluster), p.Sums(make([]centroid, k)).Within(1e-4))
	}),

	p.New("bytes", "shard", 1<<15, 1<<23, func(n int) p.Job {
		return p.Launch(shardKernel, p.Over(n), p.Value(1009), p.Words(1, n), p.Exact[uint32](n))
	}),
	p.New("bytes", "fnv", 10_000, 2_000_000, func(n int) p.Job {
		offsets := make([]int32, n+1)
		for i := range n {
			offsets[i+1] = offsets[i] + 4 + int32(workload.Hash(1, i)%29)
		}
		return p.Launch(fnvKernel, p.Over(n), p.In(offsets), p.Bytes(2, int(offsets[n])), p.Exact[uint32](n))
	}),
	p.New("bytes", "digits", 1<<16, 1<<23, func(n int) p.Job {
		text := workload.Fill(8*n, func(i int) byte {
			if h := workload.Hash(1, i); h>>22 != 0 {
				return '0' + byte(h%10)
			}
			return '?'
		})
		return p.Launch(digitsKernel, p.Over(n), p.In(text), p.Exact[int32](n))
	}),
	p.New("bytes", "base64", 1<<16, 1<<23, func(n int) p.Job {
		return p.Launch(base64Kernel, p.Over(n), p.Bytes(1, 3*n), p.Exact[byte](4*n))
	}),
	p.New("bytes", "unpack", 1<<16, 1<<24, func(n int) p.Job {
		const width = 11
		packed := workload.Fill(n*width/32+2, func(i int) uint32 { return workload.Hash(1, i) })
		return p.Launch(unpackKernel, p.Over(n), p.Value(width), p.In(packed), p.Exact[uint32](n))
	}),
	p.New("bytes", "murmur", 1<<16, 5_000_000, func(n int) p.Job {
		records := workload.Fill(n, func(i int) [4]uint32 {
			return [4]uint32{workload.Hash(1, i), workload.Hash(2, i), workload.Hash(3, i), workload.Hash(4, i)}
		})
		return p.Launch(murmurKernel, p.Over(n), p.In(records), p.Exact[uint32](n))
	}),
	p.New("bytes", "unhex", 1<<18, 1<<25, func(n int) p.Job {
		const letters = "0123456789abcdef0123456789ABCDE?"
		text := workload.Fill(2*n, func(i int) byte { return letters[workload.Hash(1, i)>>27] })
		return p.Launch(unhexKernel, p.Over(n), p.In(text), p.Exact[byte](n))
	}),
	p.New("bytes", "bitmap", 1<<15, 3_000_000, func(n int) p.Job {
		return p.Launch(bitmapKernel, p.Over(n), p.Value[float32](0.25), p.Between(1, 8*n, 0, 1), p.Exact[uint8](n))
	}),

	p.New("physics", "particles", 1<<15, 1<<22, func(n int) p.Job {
		all := workload.Fill(n, func(i int) particle { return particle{coarsePoint(1, i), coarsePoint(2, i)} })
		return p.Launch(particlesKernel, p.Over(n), p.Value[float32](1.0/32), p.Out(all))
	}),
	p.New("physics", "jacobi", 50, 250, func(n int) p.Job {
		return p.Launch(jacobiKernel, p.Over(n, n, n), p.Value(n), p.Between(1, n*n*n, 0, 1), p.Floats(n*n*n))
	}),
	p.New("physics", "life", 600, 4000, func(n int) p.Job {
		cells := workload.Fill(n*n, func(i int) uint8 { return uint8(workload.Hash(1, i) & 1) })
		return p.Launch(lifeKernel, p.Over(n, n), p.Value(n), p.In(cells), p.Exact[uint8](n*n))
	}),
	p.New("physics", "wave", 250, 2500, func(n int) p.Job {
		cells := (n + 4) * (n + 4)
		return p.Launch(waveKernel, p.Over(n, n), p.Value(n), p.Between(1, cells, 0.1, 0.2), p.Between(2, cells, -1, 1), p.Between(3, cells, -1, 1), p.Floats(cells))
	}),
	p.New("physics", "forces", 2000, 400_000, func(n int) p.Job {
		const each = 32
		neighbours := workload.Fill(n*each, func(i int) int32 { return int32((i/each + int(workload.Hash(2, i)%1024)) % n) })
		return p.Launch(forcesKernel, p.Over(n), p.Value(each), points(1, n), p.In(neighbours), p.Exact[point](n).Within(1e-5))
	}),

	p.New("finance", "bonds", 5000, 1_000_000, func(n int) p.Job {
		all := workload.Fill(n, func(i int) bond {
			return bond{1000, 0.04 * float64(workload.Unit(1, i)), 0.05 * float64(workload.Unit(2, i)), 1 + int64(workload.Hash(3, i)%60)}
		})
		return p.Launch(bondsKernel, p.Over(n), p.In(all), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("finance", "average", 1<<15, 1<<22, func(n int) p.Job {
		const window = 20
		prices := workload.Fill(n+window-1, func(i int) float64 { return 100 + float64(workload.Unit(1, i)) })
		return p.Launch(averageKernel, p.Over(n), p.Value(window), p.In(prices), p.Exact[float64](n).Within(1e-13))
	}),
	p.New("finance", "asian", 2048, 1<<18, func(n int) p.Job {
		return p.Launch(asianKernel, p.Over(n), p.Value(52), p.Value[float32](0.001), p.Value[float32](0.05), p.Value[float32](100), p.Result[float64]().Within(1e-4))
	}),

	p.New("neural", "gelu", 1<<16, 1<<23, func(n int) p.Job {
		return p.Launch(geluKernel, p.Over(n), p.Between(1, n, -4, 4), p.Floats(n))
	}),
	p.New("neural", "softmax", 256, 32768, func(n int) p.Job {
		const classes = 250
		return p.Launch(softmaxKernel, p.Over(n), p.Value(classes), p.Between(1, n*classes, -8, 8), p.Floats(n*classes))
	}),
	p.New("neural", "conv", 28, 224, func(n int) p.Job {
		const channels = 16
		return p.Launch(convKernel, p.Over(n, n, channels), p.Value(n), p.Value(channels),
			p.Between(1, channels*channels*9, -0.25, 0.25), p.Between(2, channels*(n+2)*(n+2), 0, 1), p.Floats(channels*n*n))
	}),
	p.New("neural", "maxpool", 256, 2240, func(n int) p.Job {
		return p.Launch(maxpoolKernel, p.Over(n, n), p.Value(n), p.Between(1, 4*n*n, -1, 1), p.Exact[float32](n*n))
	}),
	p.New("neural", "layernorm", 256, 25_000, func(n int) p.Job {
		const dim = 512
		return p.Launch(layernormKernel, p.Over(n), p.Value(dim), p.Between(1, dim, 0.5, 1.5), p.Between(2, dim, -1, 1), p.Between(3, n*dim, -1, 1), p.Floats(n*dim))
	}),
	p.New("neural", "dense", 16, 2048, func(n int) p.Job {
		const inputs, outputs = 512, 256
		return p.Launch(denseKernel, p.Over(outputs, n), p.Value(inputs), p.Value(outputs),
			p.Between(1, outputs*inputs, -0.05, 0.05), p.Between(2, outputs, -0.1, 0.1), p.Between(3, n*inputs, 0, 1), p.Floats(n*outputs))
	}),
}

func pixels(stream uint32, n int) []color.NRGBA {
	return workload.Fill(n, func(i int) color.NRGBA {
		h := workload.Hash(stream, i)
		return color.NRGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: uint8(h >> 24)}
	})
}

func points(stream uint32, n int) p.Arg {
	return p.In(workload.Fill(n, func(i int) point { return coarsePoint(stream, i) }))
}

// coarsePoint has so few bits that arithmetic on it is exact, fused or not, and comparisons have one answer.
func coarsePoint(stream uint32, i int) point {
	h := workload.Hash(stream, i)
	return point{float32(h&255) / 256, float32(h>>8&255) / 256, float32(h>>16&255) / 256}
}
