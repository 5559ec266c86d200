package untuned

import "github.com/volley-hpc/volley"

// warp resamples a gray image, bilinearly, through an affine map from the result to the source. What falls outside is black.
//
//volley:kernel
func warp(it volley.Item, width, height int, m []float32, src, dst []uint8) {
	x, y := float32(it.X), float32(it.Y)
	u, v := m[0]*x+m[1]*y+m[2], m[3]*x+m[4]*y+m[5]
	if u < 0 || v < 0 || u >= float32(width-1) || v >= float32(height-1) {
		dst[it.Y*width+it.X] = 0
		return
	}
	column, row := int(u), int(v)
	across, down := u-float32(column), v-float32(row)
	i := row*width + column
	top := float32(src[i])*(1-across) + float32(src[i+1])*across
	bottom := float32(src[i+width])*(1-across) + float32(src[i+width+1])*across
	dst[it.Y*width+it.X] = uint8(top*(1-down) + bottom*down + 0.5)
}
