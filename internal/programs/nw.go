package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Letters is the size of the alphabet of sequences.
const Letters = 24

// Scoring gives the reward for aligning each pair of letters, and the cost of a gap.
type Scoring struct {
	Pairs Matrix[int32] // Letters by Letters
	Gap   int32
}

// NeedlemanWunsch returns the best score of aligning each prefix of a with each of b.
func NeedlemanWunsch(ctx context.Context, d volley.Device, s Scoring, a, b []byte) (Matrix[int32], error) {
	score := s.gapsOnly(a, b)
	for diagonal := 2; diagonal <= len(a)+len(b); diagonal++ {
		first, last := max(1, diagonal-len(a)), min(len(b), diagonal-1)
		cells := volley.Over(last - first + 1).From(first).On(d)
		if err := alignDiagonalKernel.Run(ctx, cells, s, a, b, diagonal, score); err != nil {
			return score, err
		}
	}
	return score, nil
}

// gapsOnly returns the table of scores with its first row and column filled in.
func (s Scoring) gapsOnly(a, b []byte) Matrix[int32] {
	score := NewMatrix[int32](len(a)+1, len(b)+1)
	for i := range score.Rows {
		score.Set(i, 0, -int32(i)*s.Gap)
	}
	for j := range score.Cols {
		score.Set(0, j, -int32(j)*s.Gap)
	}
	return score
}

// best is the score of a cell for the letters x and y, from those of its three neighbours.
func (s Scoring) best(x, y byte, corner, above, left int32) int32 {
	return max(corner+s.Pairs.At(int(x), int(y)), above-s.Gap, left-s.Gap)
}

//volley:kernel
func alignDiagonal(it volley.Item, s Scoring, a, b []byte, diagonal int, score Matrix[int32]) {
	i, j := diagonal-it.X, it.X
	score.Set(i, j, s.best(a[i-1], b[j-1], score.At(i-1, j-1), score.At(i-1, j), score.At(i, j-1)))
}
