package untuned

import (
	"math"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

// All lists the problems. The small sizes fit in the caches, and the large ones do not, unless arithmetic bounds them.
var All = []p.Problem{
	p.New("untuned", "clahe", 384, 4800, func(width int) p.Job {
		const across, down = 8, 6
		tile := width / across
		height := down * tile
		return p.Launch(claheKernel, p.Over(width, height), p.Value(width), p.Value(height), p.Value(tile),
			p.In(workload.Fill(across*down, levels)), p.Bytes(1, width*height), p.Exact[uint8](width*height).Within(1))
	}),
	p.New("untuned", "dtw", 1024, 100_000, func(n int) p.Job {
		return p.Launch(dtwKernel, p.Over(n), p.Between(1, seriesLength, -2, 2), p.Between(2, n*seriesLength, -2, 2), p.Floats(n))
	}),
	p.New("untuned", "rendezvous", 1<<13, 2_000_000, func(n int) p.Job {
		const servers = 20
		return p.Launch(rendezvousKernel, p.Over(n), p.Value(servers), p.Words(1, servers), p.Words(2, n), p.Exact[int32](n))
	}),
	p.New("untuned", "iban", 1<<13, 2_000_000, func(n int) p.Job {
		offsets, text := accounts(n)
		return p.Launch(ibanKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[bool](n))
	}),
	p.New("untuned", "rgb9e5", 1<<14, 6_000_000, func(n int) p.Job {
		colours := workload.Fill(n, func(i int) colour {
			light := math.Exp2(between(1, i, -18, 17))
			channel := func(stream uint32) float32 { return float32(light * between(stream, i, -0.02, 1)) }
			return colour{channel(2), channel(3), channel(4)}
		})
		return p.Launch(rgb9e5Kernel, p.Over(n), p.In(colours), p.Exact[uint32](n))
	}),
	p.New("untuned", "smagorinsky", 24, 160, func(n int) p.Job {
		velocity := func(stream uint32) p.Arg {
			return p.In(workload.Fill((n+2)*(n+2)*(n+2), func(i int) float64 { return between(stream, i, -10, 10) }))
		}
		return p.Launch(smagorinskyKernel, p.Over(n, n, n), p.Value(n), p.Value(0.3), velocity(1), velocity(2), velocity(3), p.Exact[float64](n*n*n).Within(1e-13))
	}),
	p.New("untuned_svml", "mortgages", 2048, 200_000, func(n int) p.Job {
		const longest = 360
		discounts := workload.Fill(longest, func(month int) float64 { return math.Exp(-0.04 * float64(month+1) / 12) })
		prepayments := workload.Fill(longest, func(month int) float64 { return 1 - math.Pow(1-0.002*float64(min(month+1, 30)), 1.0/12) })
		loans := workload.Fill(n, func(i int) loan {
			return loan{between(1, i, 50_000, 800_000), between(2, i, 0.025, 0.075), longest - int64(workload.Hash(3, i)%240)}
		})
		return p.Launch(mortgagesKernel, p.Over(n), p.In(discounts), p.In(prepayments), p.In(loans), p.Exact[float64](n).Within(1e-11))
	}),
	p.New("untuned", "shake", 2048, 300_000, func(n int) p.Job {
		before := workload.Fill(n, molecule)
		moved := workload.Fill(n, func(i int) (atoms water) {
			for k, atom := range before[i] {
				atoms[k] = atom.plus(inCube(4, 3*i+k).times(0.004))
			}
			return atoms
		})
		return p.Launch(shakeKernel, p.Over(n), p.Value(1e-8), p.In(before), p.In(moved), p.Exact[water](n).Within(1e-8))
	}),
	p.New("untuned", "requantise", 512, 160_000, func(rows int) p.Job {
		const channels = 128
		integers := func(stream uint32, n int, least, limit float64) p.Arg {
			return p.In(workload.Fill(n, func(i int) int32 { return int32(between(stream, i, least, limit)) }))
		}
		return p.Launch(requantiseKernel, p.Over(channels, rows), p.Value(channels), p.Value(-5), integers(1, channels, -5000, 5000),
			integers(2, channels, 1<<30, 1<<31), integers(3, channels, 7, 11), integers(4, rows*channels, -40_000, 40_000), p.Exact[int8](rows*channels))
	}),
	p.New("untuned_svml", "geodetic", 1<<13, 2_000_000, func(n int) p.Job {
		positions := workload.Fill(n, func(i int) vector { return unit(inCube(1, i)).times(between(2, i, 6.36e6, 6.4e6)) })
		return p.Launch(geodeticKernel, p.Over(n), p.In(positions),
			p.Exact[float64](n).Within(1e-12), p.Exact[float64](n).Within(1e-12), p.Exact[float64](n).Within(1e-7))
	}),
}

func between(stream uint32, i int, least, limit float64) float64 {
	return least + (limit-least)*float64(workload.Unit(stream, i))
}

func inCube(stream uint32, i int) vector {
	return vector{between(stream, 3*i, -1, 1), between(stream, 3*i+1, -1, 1), between(stream, 3*i+2, -1, 1)}
}

func unit(v vector) vector { return v.times(1 / math.Sqrt(v.dot(v))) }

// levels returns a tile's table, which is a gamma curve.
func levels(tile int) (table [256]uint8) {
	for level := range table {
		table[level] = uint8(255 * math.Pow(float64(level)/255, between(2, tile, 0.5, 2)))
	}
	return table
}

// accounts returns n IBANs of six countries, of which one in 20 has a character mistyped. Spare bytes follow the last, for the ISPC peer.
func accounts(n int) (offsets []int32, text []byte) {
	countries := []struct {
		code            string
		letters, digits int
	}{{"DE", 0, 18}, {"FR", 0, 23}, {"GB", 4, 14}, {"NL", 4, 10}, {"IT", 1, 22}, {"BE", 0, 12}}
	offsets = make([]int32, n+1)
	for i := range n {
		country := countries[workload.Hash(1, i)%uint32(len(countries))]
		text = append(append(text, country.code...), "00"...)
		remainder := 0
		for k := range country.letters + country.digits {
			h := int(workload.Hash(2, len(text)) >> 1)
			if k < country.letters {
				text, remainder = append(text, byte('A'+h%26)), (100*remainder+10+h%26)%97
			} else {
				text, remainder = append(text, byte('0'+h%10)), (10*remainder+h%10)%97
			}
		}
		for _, letter := range country.code {
			remainder = (100*remainder + 10 + int(letter-'A')) % 97
		}
		account, check := text[offsets[i]:], 98-100*remainder%97
		account[2], account[3] = byte('0'+check/10), byte('0'+check%10)
		if workload.Hash(3, i)%20 == 0 {
			account[workload.Hash(4, i)%uint32(len(account))] = byte(' ' + workload.Hash(5, i)%95)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 4)...)
}

// molecule returns one of the right shape, at a random place and angle.
func molecule(i int) water {
	const halfSpan = 0.1633 / 2
	oxygen, forward, other := inCube(1, i).times(5), unit(inCube(2, i)), inCube(3, i)
	aside := unit(other.minus(forward.times(other.dot(forward)))).times(halfSpan)
	middle := oxygen.plus(forward.times(math.Sqrt(0.1*0.1 - halfSpan*halfSpan)))
	return water{oxygen, middle.plus(aside), middle.minus(aside)}
}
