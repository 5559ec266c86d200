// Package weather forecasts a series of measurements, in the manner of the
// Network Weather Service: many simple predictors run side by side, and the one
// with the least error so far gives the forecast.
package weather

import "math"

// A Forecast is the expected next value of a series.
type Forecast struct {
	Value  float64
	Error  float64 // the method's root mean square error so far
	Method string
}

// A Series is the history of one quantity. The zero value is empty and ready to use.
type Series struct {
	history history
	scores  [len(predictors)]score
}

// A score is one predictor's guess at the next value, and its record.
type score struct {
	guess   float64
	squares float64 // sum of squared errors, older ones faded
}

// fade is the weight that an error keeps at each later measurement. Without it
// the method that suited a long calm would outlast the calm.
const fade = 0.98

// Add records a measurement. It ignores one that is not finite.
func (s *Series) Add(value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	first := s.history.count == 0
	s.history.add(value)
	for i, p := range predictors {
		score := &s.scores[i]
		if first {
			score.guess = value
			continue
		}
		miss := value - score.guess
		score.squares = fade*score.squares + miss*miss
		score.guess = p.next(&s.history, score.guess)
	}
}

// Forecast returns the best predictor's guess, or zeros for an empty series.
func (s *Series) Forecast() Forecast {
	if s.history.count == 0 {
		return Forecast{}
	}
	best := 0
	for i, score := range s.scores {
		if score.squares < s.scores[best].squares {
			best = i
		}
	}
	f := Forecast{Value: s.scores[best].guess, Method: predictors[best].name}
	if judged := s.history.count - 1; judged > 0 {
		weight := (1 - math.Pow(fade, float64(judged))) / (1 - fade)
		f.Error = math.Sqrt(s.scores[best].squares / weight)
	}
	return f
}
