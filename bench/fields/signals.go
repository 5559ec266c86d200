package fields

import (
	"math/bits"

	"github.com/volley-hpc/volley"
)

// fir filters a signal with a finite impulse response.
//
//volley:kernel
func fir(it volley.Item, length int, taps, signal, out []float32) {
	var sum float32
	for k := range length {
		sum += taps[k] * signal[it.X+k]
	}
	out[it.X] = sum
}

const bands = 4

type biquad struct{ B0, B1, B2, A1, A2 float32 }

// equaliser passes each clip of sound through a cascade of recursive filters, one for each band.
//
//volley:kernel
func equaliser(it volley.Item, length int, filters []biquad, in, out []float32) {
	var z1, z2 [bands]float32
	for t, x := range in[it.X*length : (it.X+1)*length] {
		for k := range bands {
			f := filters[k]
			y := f.B0*x + z1[k]
			z1[k] = f.B1*x - f.A1*y + z2[k]
			z2[k] = f.B2*x - f.A2*y
			x = y
		}
		out[it.X*length+t] = x
	}
}

const frameLength, hop, bins = 256, 128, 129

// spectrogram is the power at each frequency in overlapping frames of a signal, by a radix-2 FFT.
//
//volley:kernel
func spectrogram(it volley.Item, window []float32, twiddles []complex64, signal, power []float32) {
	var z [frameLength]complex64
	for i := range z {
		z[bits.Reverse8(uint8(i))] = complex(window[i]*signal[it.X*hop+i], 0)
	}
	for half := 1; half < frameLength; half *= 2 {
		step := frameLength / (2 * half)
		for start := 0; start < frameLength; start += 2 * half {
			for k := range half {
				a, b := z[start+k], z[start+k+half]*twiddles[k*step]
				z[start+k], z[start+k+half] = a+b, a-b
			}
		}
	}
	for k, c := range z[:bins] {
		power[it.X*bins+k] = real(c)*real(c) + imag(c)*imag(c)
	}
}
