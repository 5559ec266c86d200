package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var neuralProblems = []p.Problem{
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
	p.New("neural", "rope", 512, 60_000, func(tokens int) p.Job {
		const dim = 128
		return p.Launch(ropeKernel, p.Over(dim/2, tokens), p.Value(dim), p.Between(1, tokens*dim/2, -1, 1), p.Between(2, tokens*dim/2, -1, 1),
			p.Between(3, tokens*dim, -1, 1), p.Floats(tokens*dim))
	}),
	p.New("neural_nosvml", "adam", 1<<16, 6_000_000, func(n int) p.Job {
		state := func(stream uint32) p.Arg { return p.Out(workload.Units(stream, n)).Within(1e-6) }
		return p.Launch(adamKernel, p.Over(n), p.Value[float32](0.001), p.Value[float32](0.65), p.Value[float32](0.01),
			p.Between(1, n, -1, 1), state(2), state(3), state(4))
	}),
	p.New("neural", "q4matvec", 256, 50_000, func(rows int) p.Job {
		const columns = 2048
		nibbles := workload.Bytes(1, rows*columns/2)
		matrix := workload.Fill(rows*columns/32, func(i int) q4Block { return q4Block{0.01 * workload.Unit(2, i), [16]uint8(nibbles[16*i:])} })
		return p.Launch(q4MatVecKernel, p.Over(rows), p.Value(columns), p.In(matrix), p.Between(3, columns, -1, 1), p.Floats(rows))
	}),
	p.New("neural", "attention", 128, 1280, func(heads int) p.Job {
		length := heads / 5 // the context grows too, so that the small size fits
		cache := heads * length * headSize
		return p.Launch(attentionKernel, p.Over(heads), p.Value(length), p.Between(1, heads*headSize, -2, 2),
			p.Between(2, cache, -2, 2), p.Between(3, cache, -1, 1), p.Floats(heads*headSize))
	}),
	p.New("neural", "embeddingbag", 256, 20_000, func(bags int) p.Job {
		const dim = 64
		rows, offsets := 8*bags, ragged(1, bags, 5, 40)
		ids := workload.Fill(int(offsets[bags]), func(i int) int32 { return int32(workload.Hash(2, i) % uint32(rows)) })
		return p.Launch(embeddingBagKernel, p.Over(bags), p.Value(dim), p.Between(3, rows*dim, -1, 1), p.In(offsets), p.In(ids), p.Floats(bags*dim))
	}),
	p.New("neural", "lstm", 16, 10_000, func(batch int) p.Job {
		const units = 512
		n := batch * units
		return p.Launch(lstmKernel, p.Over(units, batch), p.Value(units), p.Between(1, 4*n, -4, 4), p.Between(2, n, -2, 2), p.Floats(n), p.Floats(n))
	}),
	p.New("neural", "mamba", 4, 1200, func(sequences int) p.Job {
		const channels, length = 128, 32
		tokens := sequences * length
		return p.Launch(mambaKernel, p.Over(channels, sequences), p.Value(channels), p.Value(length), p.Between(1, channels*stateSize, -16, -1),
			p.Between(2, tokens*stateSize, -1, 1), p.Between(3, tokens*stateSize, -1, 1),
			p.Between(4, tokens*channels, 0.001, 0.1), p.Between(5, tokens*channels, -1, 1), p.Floats(tokens*channels))
	}),
	p.New("neural", "depthwise", 28, 336, func(n int) p.Job {
		const channels = 144
		return p.Launch(depthwiseKernel, p.Over(channels, n, n), p.Value(n), p.Value(channels), p.Between(1, 9*channels, -1, 1),
			p.Between(2, channels, -1, 1), p.Between(3, (n+2)*(n+2)*channels, 0, 6), p.Floats(n*n*channels))
	}),
	p.New("neural", "crossentropy", 128, 16_000, func(n int) p.Job {
		const classes = 1000
		labels := workload.Fill(n, func(i int) int32 { return int32(workload.Hash(2, i) % classes) })
		return p.Launch(crossEntropyKernel, p.Over(n), p.Value(classes), p.Between(1, n*classes, -8, 8), p.In(labels), p.Floats(n), p.Floats(n*classes))
	}),
	p.New("neural_nosvml", "batchnorm", 384, 4000, func(features int) p.Job {
		samples := features / 2
		return p.Launch(batchNormKernel, p.Over(features), p.Value(samples), p.Value(features),
			p.Between(1, features, 0.5, 1.5), p.Between(2, features, -1, 1), p.Between(3, samples*features, -2, 3), p.Floats(samples*features))
	}),
	p.New("neural", "router", 1<<13, 3_000_000, func(n int) p.Job {
		const experts = 8
		return p.Launch(routerKernel, p.Over(n), p.Value(experts), p.Between(1, n*experts, -4, 4), p.Exact[[2]int32](n), p.Exact[[2]float32](n).Within(1e-5))
	}),
	p.New("neural", "requantise", 512, 160_000, func(rows int) p.Job {
		const channels = 128
		integers := func(stream uint32, n int, least, limit float64) p.Arg {
			return p.In(workload.Fill(n, func(i int) int32 { return int32(between(stream, i, least, limit)) }))
		}
		return p.Launch(requantiseKernel, p.Over(channels, rows), p.Value(channels), p.Value(-5), integers(1, channels, -5000, 5000),
			integers(2, channels, 1<<30, 1<<31), integers(3, channels, 7, 11), integers(4, rows*channels, -40_000, 40_000), p.Exact[int8](rows*channels))
	}),
	p.New("neural", "yolo", 3, 600, func(images int) p.Job {
		const side, classes = 13, 80
		n := images * side * side * anchorsPerCell
		return p.Launch(yoloKernel, p.Over(n), p.Value(side), p.Value(classes), p.Value[float32](32), p.In([][2]float32{{116, 90}, {156, 198}, {373, 326}}),
			p.Between(1, n*(5+classes), -3, 2), p.Exact[detection](n).Within(1e-5), p.Exact[int32](n))
	}),
	p.New("neural", "groupnorm", 4, 600, func(images int) p.Job {
		const groups, channels, pixels = 32, 128, 14 * 14
		n := images * channels * pixels
		return p.Launch(groupNormKernel, p.Over(images*groups), p.Value(groups), p.Value(channels/groups), p.Value(pixels),
			p.Between(1, channels, 0.5, 1.5), p.Between(2, channels, -0.5, 0.5), p.Between(3, n, -2, 3), p.Floats(n))
	}),
	p.New("neural", "ctc", 128, 8000, func(clips int) p.Job {
		const frames, classes, length = 50, 29, 16
		texts := workload.Fill(clips*length, func(i int) int32 { return int32(1 + workload.Hash(1, i)%(classes-1)) })
		return p.Launch(ctcKernel, p.Over(clips), p.Value(frames), p.Value(classes), p.Value(length), p.In(texts),
			p.Between(2, clips*frames*classes, -8, -1.5), p.Floats(clips))
	}),
	p.New("neural_nosvml", "nms", 128, 4000, func(images int) p.Job {
		const count = 200
		detections := workload.Fill(images*count, func(i int) labelledBox { return detectionOf(i/count, i) })
		return p.Launch(nmsKernel, p.Over(images), p.Value(count), p.Value[float32](0.5), p.In(detections), p.Exact[bool](images*count))
	}),
}

// detectionOf returns a box near one of an image's 20 objects. Its sides are on whole pixels, so its area is exact.
func detectionOf(image, i int) labelledBox {
	object := 20*image + int(workload.Hash(1, i)%20)
	x, y := between(2, object, 0, 640), between(3, object, 0, 480)
	width, height := between(4, object, 30, 200), between(5, object, 30, 200)
	side := func(stream uint32, centre, reach float64) float32 {
		return float32(math.Round(centre + reach*between(stream, i, 0.25, 0.75)))
	}
	return labelledBox{side(6, x, -width), side(7, y, -height), side(8, x, width), side(9, y, height), int32(workload.Hash(10, object) % 4)}
}
