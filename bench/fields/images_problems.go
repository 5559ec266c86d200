package fields

import (
	"image/color"
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var imageProblems = []p.Problem{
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
	p.New("images", "curves", 1<<16, 12_000_000, func(n int) p.Job {
		gamma := workload.Fill(256, func(i int) uint8 { return uint8(255*math.Pow(float64(i)/255, 1/2.2) + 0.5) })
		return p.Launch(curvesKernel, p.Over(n), p.In(gamma), p.Bytes(1, 4*n), p.Exact[uint8](4*n))
	}),
	p.New("images", "turn", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		pixels := workload.Fill(width*height, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(turnKernel, p.Over(height, width), p.Value(width), p.Value(height), p.In(pixels), p.Exact[color.RGBA](width*height))
	}),
	p.New("images", "demosaic", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(demosaicKernel, p.Over(width, height), p.Value(width), p.Bytes(1, (width+2)*(height+2)), p.Exact[color.RGBA](width*height))
	}),
	p.New("images", "motion", 12, 160, func(across int) p.Job {
		const reach = 4
		down := across * 3 / 4
		width, height := across*macroblock, down*macroblock
		previous, frame := movingFrames(width, height, reach)
		return p.Launch(motionKernel, p.Over(across, down), p.Value(width), p.Value(reach), p.In(previous), p.In(frame), p.Exact[match](across*down))
	}),
	p.New("images", "dct", 48, 640, func(across int) p.Job {
		down := across * 3 / 4
		steps := workload.Fill(64, func(i int) float32 { return float32(4 + 3*(i/8+i%8)) })
		return p.Launch(dctKernel, p.Over(across, down), p.Value(8*across), p.In(workload.Fill(64, dctBasis)), p.In(steps),
			p.Bytes(1, 64*across*down), p.Exact[int16](64*across*down).Within(1))
	}),
	p.New("images_svml", "bilateral", 128, 1600, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(bilateralKernel, p.Over(width, height), p.Value(width), p.Value[float32](1.5), p.Value[float32](30),
			p.Bytes(1, (width+4)*(height+4)), p.Exact[uint8](width*height).Within(1))
	}),
	p.New("images", "ssim", 384, 6400, func(width int) p.Job {
		height := width * 3 / 4
		first := workload.Bytes(1, width*height)
		second := workload.Fill(len(first), func(i int) uint8 { return first[i] ^ uint8(workload.Hash(2, i)%32) })
		across, down := width/4-1, height/4-1
		return p.Launch(ssimKernel, p.Over(across, down), p.Value(width), p.In(first), p.In(second), p.Floats(across*down))
	}),
	p.New("images", "hsv", 1<<16, 8_000_000, func(n int) p.Job {
		pixels := workload.Fill(n, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(hsvKernel, p.Over(n), p.In(pixels), p.Exact[shade](n).Within(1e-4))
	}),
	p.New("images", "harris", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(harrisKernel, p.Over(width, height), p.Value(width), p.Value[float32](0.04),
			p.Between(1, (width+4)*(height+4), 0, 1), p.Floats(width*height).Within(2e-4))
	}),
	p.New("images", "warp", 400, 4000, func(width int) p.Job {
		height := width * 3 / 4
		return p.Launch(warpKernel, p.Over(width, height), p.Value(width), p.Value(height), p.In(rotation(width, height)),
			p.Bytes(1, width*height), p.Exact[uint8](width*height).Within(1))
	}),
	p.New("images", "paeth", 300, 3600, func(width int) p.Job {
		stride, height := 4*width, width*3/4
		return p.Launch(paethKernel, p.Over(stride, height), p.Value(stride), p.Bytes(1, stride*height), p.Exact[uint8](stride*height))
	}),
	p.New("images", "canny", 256, 4000, func(width int) p.Job {
		height := width * 3 / 4
		gx, gy, magnitudes := gradients(width+2, height+2)
		return p.Launch(cannyKernel, p.Over(width, height), p.Value(width), p.Value[float32](40), p.Value[float32](100),
			p.In(gx), p.In(gy), p.In(magnitudes), p.Exact[uint8](width*height))
	}),
	p.New("images", "clahe", 384, 4800, func(width int) p.Job {
		const across, down = 8, 6
		tile := width / across
		height := down * tile
		return p.Launch(claheKernel, p.Over(width, height), p.Value(width), p.Value(height), p.Value(tile),
			p.In(workload.Fill(across*down, levels)), p.Bytes(1, width*height), p.Exact[uint8](width*height).Within(1))
	}),
	p.New("images_svml", "cielab", 1<<14, 2_000_000, func(n int) p.Job {
		pixels := workload.Fill(n, func(i int) color.RGBA {
			h := workload.Hash(1, i)
			return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
		})
		return p.Launch(cielabKernel, p.Over(n), p.In(pixels), p.Exact[lab](n).Within(1e-11))
	}),
	p.New("images", "erode", 384, 6000, func(n int) p.Job {
		return p.Launch(erodeKernel, p.Over(n, n), p.Value(n), p.Value(n), p.Value(2), p.Bytes(1, n*n), p.Exact[uint8](n*n))
	}),
	p.New("images", "chromakey", 1<<16, 12_000_000, func(n int) p.Job {
		cb, cr := chroma(color.RGBA{G: 177, B: 64})
		return p.Launch(chromaKeyKernel, p.Over(n), p.Value(cb), p.Value(cr), p.Value[float32](40), p.Value[float32](90),
			p.In(opaquePixels(1, n)), p.In(opaquePixels(2, n)), p.Exact[color.RGBA](n).Within(1))
	}),
	p.New("images", "lut3d", 1<<15, 12_000_000, func(n int) p.Job {
		const size = 33
		return p.Launch(lut3DKernel, p.Over(n), p.Value(size), p.In(grade(size)), p.In(photograph(n)), p.Exact[color.NRGBA](n).Within(1))
	}),
}

func pixels(stream uint32, n int) []color.NRGBA {
	return workload.Fill(n, func(i int) color.NRGBA {
		h := workload.Hash(stream, i)
		return color.NRGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: uint8(h >> 24)}
	})
}

// movingFrames returns a frame with a margin, and a next one in which each block has moved and gained noise.
func movingFrames(width, height, reach int) (previous, frame []uint8) {
	stride := width + 2*reach
	previous = workload.Bytes(1, stride*(height+2*reach))
	return previous, workload.Fill(width*height, func(i int) uint8 {
		x, y := i%width, i/width
		block, span := y/macroblock*width+x/macroblock, uint32(2*reach+1)
		dx, dy := int(workload.Hash(2, block)%span), int(workload.Hash(3, block)%span)
		return previous[(y+dy)*stride+x+dx] ^ uint8(workload.Hash(4, i)%8)
	})
}

// dctBasis is element i of the orthonormal basis of the 8-point DCT.
func dctBasis(i int) float32 {
	u, x := i/8, i%8
	if u == 0 {
		return float32(math.Sqrt(0.125))
	}
	return float32(math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2)
}

// rotation turns an image about its centre by some 10 degrees. It has so few bits that coordinates are exact, fused or not.
func rotation(width, height int) []float32 {
	const sin, cos = 89.0 / 512, 504.0 / 512
	x, y := float32(width/2), float32(height/2)
	return []float32{cos, -sin, x - cos*x + sin*y, sin, cos, y - sin*x - cos*y}
}

// gradients returns those of a noisy image of hills.
func gradients(width, height int) (gx, gy, magnitudes []float32) {
	slope := func(stream uint32, i, along, across int) float32 {
		return float32(120*math.Cos(float64(along)/5)*math.Sin(float64(across)/5) + between(stream, i, -20, 20))
	}
	gx = workload.Fill(width*height, func(i int) float32 { return slope(1, i, i%width, i/width) })
	gy = workload.Fill(width*height, func(i int) float32 { return slope(2, i, i/width, i%width) })
	return gx, gy, workload.Fill(width*height, func(i int) float32 { return float32(math.Hypot(float64(gx[i]), float64(gy[i]))) })
}

// levels returns a tile's table, which is a gamma curve.
func levels(tile int) (table [256]uint8) {
	for level := range table {
		table[level] = uint8(255 * math.Pow(float64(level)/255, between(2, tile, 0.5, 2)))
	}
	return table
}

func opaquePixels(stream uint32, n int) []color.RGBA {
	return workload.Fill(n, func(i int) color.RGBA {
		h := workload.Hash(stream, i)
		return color.RGBA{R: uint8(h), G: uint8(h >> 8), B: uint8(h >> 16), A: 255}
	})
}

// grade returns a cube that warms the colours and raises their contrast. A spare entry follows the last, for the peers.
func grade(size int) []rgb {
	curve := func(x float32) float32 { return x * x * (3 - 2*x) }
	return workload.Fill(size*size*size+1, func(i int) rgb {
		last := float32(size - 1)
		r, g, b := float32(i%size)/last, float32(i/size%size)/last, float32(i/size/size%size)/last
		return rgb{curve(0.9*r + 0.1*g), curve(0.1*r + 0.8*g + 0.1*b), curve(0.1*g + 0.8*b)}
	})
}

// photograph returns colours that change slowly, with some noise.
func photograph(n int) []color.NRGBA {
	return workload.Fill(n, func(i int) color.NRGBA {
		level := func(stream uint32, period float64) uint8 {
			return uint8(128 + 120*math.Sin(float64(i)/period) + between(stream, i, -8, 8))
		}
		return color.NRGBA{R: level(1, 97), G: level(2, 131), B: level(3, 173), A: 255}
	})
}
