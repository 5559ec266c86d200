package untuned

import "github.com/volley-hpc/volley"

const pooledSide, samplesPerSide = 7, 2

type region struct{ Left, Top, Right, Bottom float32 }

// roiAlign pools each channel of a square feature map over each region, as Mask R-CNN does. X is the channel and Y the region.
// A region is cut into 7 by 7 bins, and a bin is the mean of 2 by 2 samples.
//
//volley:kernel
func roiAlign(it volley.Item, side, channels int, features []float32, regions []region, pooled []float32) {
	plane := features[it.X*side*side : (it.X+1)*side*side]
	out := pooled[(it.Y*channels+it.X)*pooledSide*pooledSide:]
	r := regions[it.Y]
	width, height := (r.Right-r.Left)/pooledSide, (r.Bottom-r.Top)/pooledSide
	for row := range pooledSide {
		for column := range pooledSide {
			var sum float32
			for i := range samplesPerSide {
				y := r.Top + (float32(row)+(float32(i)+0.5)/samplesPerSide)*height
				for j := range samplesPerSide {
					x := r.Left + (float32(column)+(float32(j)+0.5)/samplesPerSide)*width
					sum += bilinear(plane, side, x, y)
				}
			}
			out[row*pooledSide+column] = sum / (samplesPerSide * samplesPerSide)
		}
	}
}

func bilinear(plane []float32, side int, x, y float32) float32 {
	x, y = min(max(x, 0), float32(side-1)), min(max(y, 0), float32(side-1))
	x0, y0 := int(x), int(y)
	x1, y1 := min(x0+1, side-1), min(y0+1, side-1)
	fx, fy := x-float32(x0), y-float32(y0)
	top := (1-fx)*plane[y0*side+x0] + fx*plane[y0*side+x1]
	bottom := (1-fx)*plane[y1*side+x0] + fx*plane[y1*side+x1]
	return (1-fy)*top + fy*bottom
}
