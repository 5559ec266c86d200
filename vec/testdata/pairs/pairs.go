// Package pairs holds kernels that use package vec, each with a twin that does not.
package pairs

import (
	"math"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vec"
)

type point struct{ x, y, z float32 }

//volley:kernel
func light(it volley.Item, sun vec.V3[float32], a, b []vec.V3[float32], out []float32) {
	normal := vec.Cross(a[it.X], b[it.X])
	out[it.X] = vec.Dot(vec.Scale(normal, 1/vec.Length(normal)), sun)
}

//volley:kernel
func lightByHand(it volley.Item, sun point, a, b []point, out []float32) {
	p, q := a[it.X], b[it.X]
	x, y, z := p.y*q.z-p.z*q.y, p.z*q.x-p.x*q.z, p.x*q.y-p.y*q.x
	s := 1 / float32(math.Sqrt(float64(float32(x*x)+y*y+z*z)))
	out[it.X] = float32(x*s*sun.x) + y*s*sun.y + z*s*sun.z
}

//volley:kernel
func brighten(it volley.Item, gain vec.V4[int16], src, dst []uint8) {
	rgba := vec.Convert[vec.V4[int16]](vec.Load[vec.V4[uint8]](src, 4*it.X))
	bright := vec.Clamp(vec.Add(rgba, gain), 0, 255)
	vec.Store(dst, 3*it.X, vec.Convert[vec.V3[uint8]](vec.Swizzle[vec.V3[int16]](bright, 2, 1, 0)))
}

//volley:kernel
func brightenByHand(it volley.Item, gain [4]int16, src, dst []uint8) {
	r, g, b, _ := src[4*it.X], src[4*it.X+1], src[4*it.X+2], src[4*it.X+3]
	dst[3*it.X] = uint8(min(max(int16(b)+gain[2], 0), 255))
	dst[3*it.X+1] = uint8(min(max(int16(g)+gain[1], 0), 255))
	dst[3*it.X+2] = uint8(min(max(int16(r)+gain[0], 0), 255))
}

//volley:kernel
func pool(it volley.Item, src []vec.V16[int32], dst []vec.V2[int32]) {
	v := src[it.X]
	pairs := vec.Add(v.Even(), v.Odd())
	larger := vec.Select(vec.Less(pairs.Lo(), pairs.Hi()), pairs.Hi(), pairs.Lo())
	dst[it.X] = vec.Zip(larger.Lo(), larger.Hi(), func(a, b int32) int32 { return a ^ b })
}

//volley:kernel
func poolByHand(it volley.Item, src [][16]int32, dst [][2]int32) {
	v := src[it.X]
	larger := func(a, b int32) int32 {
		if a < b {
			return b
		}
		return a
	}
	dst[it.X] = [2]int32{
		larger(v[0]+v[1], v[8]+v[9]) ^ larger(v[4]+v[5], v[12]+v[13]),
		larger(v[2]+v[3], v[10]+v[11]) ^ larger(v[6]+v[7], v[14]+v[15]),
	}
}
