// Package kernels uses every format of package vimage from a kernel.
package kernels

import (
	"image"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vimage"
)

type (
	rgba      = vimage.RGBA
	nrgba     = vimage.NRGBA
	rgba64    = vimage.RGBA64
	nrgba64   = vimage.NRGBA64
	gray      = vimage.Gray
	gray16    = vimage.Gray16
	alpha     = vimage.Alpha
	alpha16   = vimage.Alpha16
	floatRGBA = vimage.FloatRGBA
	floatGray = vimage.FloatGray
	ycbcr     = vimage.YCbCr
)

type format interface {
	vimage.Readable
	vimage.Writable
}

//volley:kernel types=rgba,nrgba,rgba64,nrgba64,gray,gray16,alpha,alpha16,floatRGBA,floatGray
func stretch[F format](it volley.Item, src vimage.Reader[F], dst vimage.Writer[F]) {
	dst.Set(it.X, it.Y, vec.Sub(vec.Scale(src.At(it.X, it.Y), 1.5), vec.Splat[vimage.Color](0.25)))
}

//volley:kernel types=rgba,floatGray
func sample[F vimage.Readable](it volley.Item, src vimage.Reader[F], s vimage.Sampler, at []vec.V2[float32], out []vimage.Color) {
	out[it.X] = src.Sample(s, at[it.X][0], at[it.X][1])
}

//volley:kernel types=gray,ycbcr
func tile[F vimage.Readable](it volley.Item, src vimage.Reader[F], edge vimage.Edge, dst vimage.Writer[floatRGBA]) {
	dst.Set(it.X, it.Y, src.Fetch(edge, it.X, it.Y))
}

// zoom makes its views itself, and has a constant sampler.
//
//volley:kernel
func zoom(it volley.Item, src *image.NRGBA, dst *image.NRGBA) {
	smooth := vimage.Sampler{Filter: vimage.Linear}
	c := vimage.ReadNRGBA(src).Sample(smooth, float32(it.X)/3, float32(it.Y)/3)
	vimage.WriteNRGBA(dst).Set(it.X, it.Y, vimage.Unpremultiply(vimage.Luma(vimage.Premultiply(c))))
}

//volley:kernel
func shift(it volley.Item, src vimage.Reader[rgba], by image.Point, dst vimage.Writer[rgba]) {
	dst.Set(it.X, it.Y, src.Fetch(vimage.Clamp, it.X-by.X, it.Y-by.Y))
}
