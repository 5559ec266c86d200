package vimage

import "image"

// ReadRGBA returns a read-only view of img.
func ReadRGBA(img *image.RGBA) Reader[RGBA] {
	return Reader[RGBA]{RGBA{rgba8{plane[uint8](*img)}}}
}

// WriteRGBA returns a write-only view of img.
func WriteRGBA(img *image.RGBA) Writer[RGBA] {
	return Writer[RGBA]{ReadRGBA(img).format}
}

// ReadNRGBA returns a read-only view of img.
func ReadNRGBA(img *image.NRGBA) Reader[NRGBA] {
	return Reader[NRGBA]{NRGBA{rgba8{plane[uint8](*img)}}}
}

// WriteNRGBA returns a write-only view of img.
func WriteNRGBA(img *image.NRGBA) Writer[NRGBA] {
	return Writer[NRGBA]{ReadNRGBA(img).format}
}

// ReadRGBA64 returns a read-only view of img.
func ReadRGBA64(img *image.RGBA64) Reader[RGBA64] {
	return Reader[RGBA64]{RGBA64{rgba16{plane[uint8](*img)}}}
}

// WriteRGBA64 returns a write-only view of img.
func WriteRGBA64(img *image.RGBA64) Writer[RGBA64] {
	return Writer[RGBA64]{ReadRGBA64(img).format}
}

// ReadNRGBA64 returns a read-only view of img.
func ReadNRGBA64(img *image.NRGBA64) Reader[NRGBA64] {
	return Reader[NRGBA64]{NRGBA64{rgba16{plane[uint8](*img)}}}
}

// WriteNRGBA64 returns a write-only view of img.
func WriteNRGBA64(img *image.NRGBA64) Writer[NRGBA64] {
	return Writer[NRGBA64]{ReadNRGBA64(img).format}
}

// ReadGray returns a read-only view of img.
func ReadGray(img *image.Gray) Reader[Gray] {
	return Reader[Gray]{Gray{plane[uint8](*img)}}
}

// WriteGray returns a write-only view of img.
func WriteGray(img *image.Gray) Writer[Gray] {
	return Writer[Gray]{ReadGray(img).format}
}

// ReadGray16 returns a read-only view of img.
func ReadGray16(img *image.Gray16) Reader[Gray16] {
	return Reader[Gray16]{Gray16{plane[uint8](*img)}}
}

// WriteGray16 returns a write-only view of img.
func WriteGray16(img *image.Gray16) Writer[Gray16] {
	return Writer[Gray16]{ReadGray16(img).format}
}

// ReadAlpha returns a read-only view of img.
func ReadAlpha(img *image.Alpha) Reader[Alpha] {
	return Reader[Alpha]{Alpha{plane[uint8](*img)}}
}

// WriteAlpha returns a write-only view of img.
func WriteAlpha(img *image.Alpha) Writer[Alpha] {
	return Writer[Alpha]{ReadAlpha(img).format}
}

// ReadAlpha16 returns a read-only view of img.
func ReadAlpha16(img *image.Alpha16) Reader[Alpha16] {
	return Reader[Alpha16]{Alpha16{plane[uint8](*img)}}
}

// WriteAlpha16 returns a write-only view of img.
func WriteAlpha16(img *image.Alpha16) Writer[Alpha16] {
	return Writer[Alpha16]{ReadAlpha16(img).format}
}

// ReadFloatRGBA returns a read-only view of img.
func ReadFloatRGBA(img *FloatImage[Color]) Reader[FloatRGBA] {
	return Reader[FloatRGBA]{FloatRGBA{plane[Color](*img)}}
}

// WriteFloatRGBA returns a write-only view of img.
func WriteFloatRGBA(img *FloatImage[Color]) Writer[FloatRGBA] {
	return Writer[FloatRGBA]{ReadFloatRGBA(img).format}
}

// ReadFloatGray returns a read-only view of img.
func ReadFloatGray(img *FloatImage[float32]) Reader[FloatGray] {
	return Reader[FloatGray]{FloatGray{plane[float32](*img)}}
}

// WriteFloatGray returns a write-only view of img.
func WriteFloatGray(img *FloatImage[float32]) Writer[FloatGray] {
	return Writer[FloatGray]{ReadFloatGray(img).format}
}

// ReadYCbCr returns a read-only view of img.
func ReadYCbCr(img *image.YCbCr) Reader[YCbCr] {
	return Reader[YCbCr]{YCbCr{*img}}
}
