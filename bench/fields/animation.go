package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

type vec3 struct{ X, Y, Z float32 }

func (v vec3) normalised() vec3 {
	length := float32(math.Sqrt(float64(v.X*v.X + v.Y*v.Y + v.Z*v.Z)))
	return vec3{v.X / length, v.Y / length, v.Z / length}
}

// A mat4 is stored by columns.
type mat4 [16]float32

// apply transforms a point if w is 1, and a direction if it is 0.
func (m mat4) apply(v vec3, w float32) vec3 {
	return vec3{
		m[0]*v.X + m[4]*v.Y + m[8]*v.Z + m[12]*w,
		m[1]*v.X + m[5]*v.Y + m[9]*v.Z + m[13]*w,
		m[2]*v.X + m[6]*v.Y + m[10]*v.Z + m[14]*w,
	}
}

type vertex struct{ Position, Normal vec3 }

type influences struct {
	Joints  [4]uint16
	Weights [4]float32
}

// skinning poses each vertex of a character by a weighted sum of the matrices of four joints.
//
//volley:kernel
func skinning(it volley.Item, joints []mat4, skin []influences, rest, posed []vertex) {
	var blended mat4
	for k, joint := range skin[it.X].Joints {
		for i := range blended {
			blended[i] += skin[it.X].Weights[k] * joints[joint][i]
		}
	}
	v := rest[it.X]
	posed[it.X] = vertex{blended.apply(v.Position, 1), blended.apply(v.Normal, 0).normalised()}
}
