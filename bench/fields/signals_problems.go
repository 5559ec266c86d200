package fields

import (
	"math"
	"math/cmplx"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var signalProblems = []p.Problem{
	p.New("signals", "fir", 1<<14, 4_000_000, func(n int) p.Job {
		const length = 47
		return p.Launch(firKernel, p.Over(n), p.Value(length), p.Between(1, length, -0.1, 0.1), p.Between(2, n+length-1, -1, 1), p.Floats(n))
	}),
	p.New("signals", "equaliser", 128, 25_000, func(clips int) p.Job {
		const length = 480
		filters := []biquad{peaking(500, 4), peaking(1500, -3), peaking(4000, 2), peaking(10_000, -5)}
		return p.Launch(equaliserKernel, p.Over(clips), p.Value(length), p.In(filters), p.Between(1, clips*length, -1, 1), p.Floats(clips*length).Within(2e-4))
	}),
	p.New("signals", "spectrogram", 128, 40_000, func(frames int) p.Job {
		hann := workload.Fill(frameLength, func(i int) float32 { return float32(1-math.Cos(2*math.Pi*float64(i)/frameLength)) / 2 })
		twiddles := workload.Fill(frameLength/2, func(i int) complex64 { return complex64(cmplx.Rect(1, -2*math.Pi*float64(i)/frameLength)) })
		return p.Launch(spectrogramKernel, p.Over(frames), p.In(hann), p.In(twiddles), p.Between(1, (frames-1)*hop+frameLength, -1, 1),
			p.Floats(frames*bins).Within(1e-4))
	}),
}

// peaking returns a filter that raises the band around a frequency, at 48,000 samples a second.
func peaking(hertz, decibels float64) biquad {
	sin, cos := math.Sincos(2 * math.Pi * hertz / 48_000)
	gain, alpha := math.Pow(10, decibels/40), sin/2
	scaled := func(x float64) float32 { return float32(x / (1 + alpha/gain)) }
	return biquad{scaled(1 + alpha*gain), scaled(-2 * cos), scaled(1 - alpha*gain), scaled(-2 * cos), scaled(1 - alpha/gain)}
}
