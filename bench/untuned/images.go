package untuned

import "github.com/volley-hpc/volley"

// harris scores each pixel as a corner, from the gradients of the 3 by 3 around it. The image has a margin of two pixels.
//
//volley:kernel
func harris(it volley.Item, width int, k float32, image, scores []float32) {
	stride := width + 4
	centre := (it.Y+2)*stride + it.X + 2
	var xx, xy, yy float32
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			gx, gy := gradient(image, stride, centre+dy*stride+dx)
			xx += gx * gx
			xy += gx * gy
			yy += gy * gy
		}
	}
	trace := xx + yy
	scores[it.Y*width+it.X] = xx*yy - xy*xy - k*trace*trace
}

func gradient(image []float32, stride, i int) (gx, gy float32) {
	up, down := i-stride, i+stride
	gx = image[up+1] + 2*image[i+1] + image[down+1] - image[up-1] - 2*image[i-1] - image[down-1]
	gy = image[down-1] + 2*image[down] + image[down+1] - image[up-1] - 2*image[up] - image[up+1]
	return gx, gy
}
