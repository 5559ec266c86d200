package untuned

import (
	"encoding/binary"
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "erode", 384, 6000, func(n int) p.Job {
		return p.Launch(erodeKernel, p.Over(n, n), p.Value(n), p.Value(n), p.Value(2), p.Bytes(1, n*n), p.Exact[uint8](n*n))
	}),
	p.New("untuned", "sq8", 4096, 1_000_000, func(n int) p.Job {
		const dim = 128
		return p.Launch(sq8Kernel, p.Over(n), p.Value(dim), p.Between(1, dim, -1, 1), p.Between(2, dim, -1.2, -0.8), p.Between(3, dim, 0.006, 0.01),
			p.Bytes(4, n*dim), p.Floats(n))
	}),
	p.New("untuned", "gear", 128, 12_800, func(n int) p.Job {
		const size = 6000
		return p.Launch(gearKernel, p.Over(n), p.Value(size), p.Words(1, 256), p.Bytes(2, n*size), p.Exact[int32](n*mostChunks(size)), p.Exact[int32](n))
	}),
	p.New("untuned", "packets", 1<<13, 1_500_000, func(n int) p.Job {
		offsets, capture := capturedFrames(n)
		return p.Launch(packetsKernel, p.Over(n), p.In(offsets), p.In(capture), p.Exact[flow](n))
	}),
	p.New("untuned", "snorm", 1<<15, 8_000_000, func(n int) p.Job {
		tangents := workload.Fill(n, func(i int) tangent {
			v := inCube(1, i).normalised()
			return tangent{v.X, v.Y, v.Z, float32(workload.Hash(2, i)&2) - 1}
		})
		return p.Launch(snormKernel, p.Over(n), p.In(tangents), p.Exact[uint32](n))
	}),
	p.New("untuned", "darcy", 128, 2000, func(n int) p.Job {
		return p.Launch(darcyKernel, p.Over(n, n), p.Value(n), p.Value(0.1), p.In(doubles(1, n*n, 0.01, 2)), p.In(doubles(2, n*n, 0, 0.01)),
			p.In(doubles(3, n*n, 10, 12)), p.Exact[float64](n*n).Within(1e-14))
	}),
	p.New("untuned", "sharpe", 256, 64_000, func(n int) p.Job {
		const days = tradingDays + 1
		values := make([]float64, n*days)
		for i := range values {
			values[i] = 100
			if i%days > 0 {
				values[i] = values[i-1] * between(1, i, 0.98, 1.021)
			}
		}
		return p.Launch(sharpeKernel, p.Over(n), p.Value(days), p.Value(0.03), p.In(values), p.Exact[ratios](n).Within(1e-11))
	}),
	p.New("untuned_svml", "langevin", 1<<12, 1_500_000, func(n int) p.Job {
		const box = 50.0
		return p.Launch(langevinKernel, p.Over(n), p.Value(2027), p.Value(0.01), p.Value(0.5), p.Value(2.5), p.Value(box), p.In(doubles(1, n, 1, 16)),
			p.In(triples(2, n, -10, 10)), p.Out(triples(3, n, -1, 1)).Within(1e-13), p.Out(triples(4, n, 0, box)).Within(1e-13))
	}),
	p.New("untuned_svml", "groupnorm", 4, 600, func(images int) p.Job {
		const groups, channels, pixels = 32, 128, 14 * 14
		n := images * channels * pixels
		return p.Launch(groupNormKernel, p.Over(images*groups), p.Value(groups), p.Value(channels/groups), p.Value(pixels),
			p.Between(1, channels, 0.5, 1.5), p.Between(2, channels, -0.5, 0.5), p.Between(3, n, -2, 3), p.Floats(n))
	}),
	p.New("untuned", "skinning", 1<<13, 2_000_000, func(n int) p.Job {
		const joints = 64
		skin := workload.Fill(n, func(i int) influences { return influencesOf(i, joints) })
		rest := workload.Fill(n, func(i int) vertex { return vertex{inCube(1, i), inCube(2, i).normalised()} })
		return p.Launch(skinningKernel, p.Over(n), p.In(workload.Fill(joints, pose)), p.In(skin), p.In(rest), p.Exact[vertex](n).Within(1e-5))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

func doubles(stream uint32, n int, least, limit float64) []float64 {
	return workload.Fill(n, func(i int) float64 { return between(stream, i, least, limit) })
}

func triples(stream uint32, n int, least, limit float64) [][3]float64 {
	numbers := doubles(stream, 3*n, least, limit)
	return workload.Fill(n, func(i int) [3]float64 { return [3]float64(numbers[3*i:]) })
}

func inCube(stream uint32, i int) vec3 {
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
	shift := inCube(5, i)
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

// capturedFrames returns the first 60 to 96 bytes of n frames. Most are TCP over IPv4, and a quarter have a VLAN tag.
// A few are UDP, ICMP or ARP, have options, are later fragments, or are cut short. Spare bytes follow the last, for the ISPC peer.
func capturedFrames(n int) (offsets []int32, capture []byte) {
	const etherTypeARP, protocolICMP = 0x0806, 1
	offsets = make([]int32, n+1)
	for i := range n {
		oneIn := func(stream, odds uint32) bool { return workload.Hash(stream, i)%odds == 0 }
		frame := workload.Fill(60+int(workload.Hash(1, i)%37), func(k int) byte { return byte(workload.Hash(2, len(capture)+k)) })
		etherType := frame[12:]
		if oneIn(3, 4) {
			binary.BigEndian.PutUint16(etherType, etherTypeVLAN)
			etherType = frame[16:]
		}
		binary.BigEndian.PutUint16(etherType, etherTypeIPv4)
		if oneIn(4, 30) {
			binary.BigEndian.PutUint16(etherType, etherTypeARP)
		}
		packet := etherType[2:]
		packet[0], packet[6], packet[7], packet[9] = 0x45, 0x40, 0, protocolTCP
		if oneIn(5, 5) {
			packet[9] = protocolUDP
		} else if oneIn(6, 40) {
			packet[9] = protocolICMP
		}
		if oneIn(7, 50) {
			packet[0] = 0x47
		}
		if oneIn(8, 100) {
			packet[6], packet[7] = 0, 185
		}
		if oneIn(9, 200) {
			frame = frame[:workload.Hash(10, i)%48]
		}
		capture = append(capture, frame...)
		offsets[i+1] = int32(len(capture))
	}
	return offsets, append(capture, make([]byte, 96)...)
}
