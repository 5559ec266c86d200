package weather

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFollowsAStepAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var s Series
	for range 500 {
		s.Add(1 + 0.05*random.NormFloat64())
	}
	s.Add(10)
	s.Add(10)
	if f := s.Forecast(); math.Abs(f.Value-10) > 1 {
		t.Errorf("two measurements after a step from 1 to 10, the forecast is %+v", f)
	}
}

func TestBeatsTheLastValueOnNoise(t *testing.T) {
	noises := map[string]func(*rand.Rand) float64{
		"normal": func(r *rand.Rand) float64 { return r.NormFloat64() },
		"spikes": func(r *rand.Rand) float64 { return 20 * float64(r.IntN(20)/19) },
	}
	for name, noise := range noises {
		random := rand.New(rand.NewPCG(2, 2))
		var s Series
		var ours, naive, last float64
		for i := range 1000 {
			value := 10 + noise(random)
			if i > 0 {
				ours += math.Pow(value-s.Forecast().Value, 2)
				naive += (value - last) * (value - last)
			}
			s.Add(value)
			last = value
		}
		if ours > 0.65*naive {
			t.Errorf("%s: squared error %.0f, and %.0f for the last value", name, ours, naive)
		}
		if f := s.Forecast(); name == "normal" && math.Abs(f.Error-1) > 0.3 {
			t.Errorf("the error of noise with deviation 1 is given as %+v", f)
		}
	}
}

func TestIgnoresWhatIsNotANumber(t *testing.T) {
	var s Series
	if f := s.Forecast(); f != (Forecast{}) {
		t.Errorf("an empty series forecasts %+v", f)
	}
	for _, v := range []float64{math.NaN(), 3, math.Inf(1), 3} {
		s.Add(v)
	}
	if f := s.Forecast(); f.Value != 3 || f.Error != 0 || s.history.count != 2 {
		t.Errorf("got %+v from %d values", f, s.history.count)
	}
}

func TestMiddle(t *testing.T) {
	values := []float64{9, 1, 2, 100, 3, 4, 5, 6, 7, 8}
	for trim, want := range map[float64]float64{0: 14.5, 0.3: 5.5, 0.5: 5.5} {
		if got := middle(values, trim); got != want {
			t.Errorf("trimmed by %v: got %v, want %v", trim, got, want)
		}
	}
}
