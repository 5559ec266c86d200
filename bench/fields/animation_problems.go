package fields

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var animationProblems = []p.Problem{
	p.New("animation", "skinning", 1<<13, 2_000_000, func(n int) p.Job {
		const joints = 64
		skin := workload.Fill(n, func(i int) influences { return influencesOf(i, joints) })
		rest := workload.Fill(n, func(i int) vertex { return vertex{vec3InCube(1, i), vec3InCube(2, i).normalised()} })
		return p.Launch(skinningKernel, p.Over(n), p.In(workload.Fill(joints, pose)), p.In(skin), p.In(rest), p.Exact[vertex](n).Within(1e-5))
	}),
}

func vec3InCube(stream uint32, i int) vec3 {
	return vec3{2*workload.Unit(stream, 3*i) - 1, 2*workload.Unit(stream, 3*i+1) - 1, 2*workload.Unit(stream, 3*i+2) - 1}
}

// pose returns a joint's matrix: a turn about X, a turn about Z, and a shift.
func pose(i int) mat4 {
	sincos := func(stream uint32) (sin, cos float32) {
		s, c := math.Sincos(between(stream, i, -0.7, 0.7))
		return float32(s), float32(c)
	}
	sx, cx := sincos(3)
	sz, cz := sincos(4)
	shift := vec3InCube(5, i)
	return mat4{cz, sz, 0, 0, -sz * cx, cz * cx, sx, 0, sz * sx, -cz * sx, cx, 0, shift.X, shift.Y, shift.Z, 1}
}

// influencesOf binds a vertex to joints near those of its neighbours, with weights that sum to 1.
func influencesOf(i, joints int) (in influences) {
	left := float32(1)
	for k := range in.Joints {
		in.Joints[k] = uint16((i/100 + int(workload.Hash(6, 4*i+k)%6)) % joints)
		in.Weights[k] = left * workload.Unit(7, 4*i+k)
		left -= in.Weights[k]
	}
	in.Weights[0] += left
	return in
}
