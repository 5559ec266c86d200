package vrand_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/kerneltest"
	"github.com/volley-hpc/volley/vrand"
)

// The vectors are Random123's, for philox4x32 with 10 rounds.
func TestPhiloxKnownAnswers(t *testing.T) {
	const ones = math.MaxUint32
	for _, c := range []struct {
		counter [4]uint32
		key     [2]uint32
		want    [4]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{
			[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0},
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
		},
	} {
		if got := vrand.Philox(c.counter, c.key); got != c.want {
			t.Errorf("Philox(%x, %x) = %x, want %x", c.counter, c.key, got, c.want)
		}
	}
}

func TestAStreamIsItsBlocksInOrder(t *testing.T) {
	s := vrand.New(5<<32|4, -2)
	for n := range uint32(3) {
		want := vrand.Philox([4]uint32{math.MaxUint32 - 1, math.MaxUint32, n}, [2]uint32{4, 5})
		first, middle, last := s.Uint32(), s.Uint64(), s.Uint32()
		if got := [4]uint32{first, uint32(middle), uint32(middle >> 32), last}; got != want {
			t.Errorf("block %d is %x, want %x", n, got, want)
		}
	}
}

// Each draw is turned into what should be uniform on [0, 1), and given the test of
// Kolmogorov and Smirnov. So is its difference from the draw before, modulo 1.
func TestDistributions(t *testing.T) {
	normalCDF := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	for name, draw := range map[string]func(s *vrand.Stream) float64{
		"Float32":     func(s *vrand.Stream) float64 { return float64(s.Float32()) },
		"Float64":     (*vrand.Stream).Float64,
		"IntN":        func(s *vrand.Stream) float64 { return (float64(s.IntN(7)) + s.Float64()) / 7 },
		"NormFloat32": func(s *vrand.Stream) float64 { return normalCDF(float64(s.NormFloat32())) },
		"NormFloat64": func(s *vrand.Stream) float64 { return normalCDF(s.NormFloat64()) },
		"as a Source": func(s *vrand.Stream) float64 { return rand.New(s).Float64() },
	} {
		values, steps := []float64{0.5}, []float64(nil)
		for id := range 10000 {
			s := vrand.New(1, id)
			for range 5 {
				u := draw(&s)
				values, steps = append(values, u), append(steps, math.Mod(1+u-values[len(values)-1], 1))
			}
		}
		for _, sample := range [][]float64{values, steps} {
			slices.Sort(sample)
			n, distance := float64(len(sample)), 0.0
			for i, u := range sample {
				distance = max(distance, math.Abs(u-float64(i)/n))
			}
			if sample[0] < 0 || slices.Max(sample) >= 1 || !(distance*math.Sqrt(n) < 1.95) {
				t.Errorf("%s spans %v to %v, and is %.4f from its distribution", name, sample[0], slices.Max(sample), distance)
			}
		}
	}
}

func TestIntNNeedsAPositiveBound(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("IntN(0) returned")
		}
	}()
	new(vrand.Stream).IntN(0)
}

func TestInKernels(t *testing.T) { kerneltest.Run(t, "testdata/kernels") }
