package programs

import (
	"context"
	"math"

	"github.com/volley-hpc/volley"
)

// Kmeans moves the centres by Lloyd's method until no point changes cluster, or for
// at most the given rounds, and returns each point's cluster. Points and centres
// are rows. A centre without points stays where it is.
func Kmeans(ctx context.Context, d volley.Device, rounds int, points, centres Matrix[float32]) ([]int32, error) {
	cluster := make([]int32, points.Rows)
	sums, counts := NewMatrix[float32](centres.Rows, centres.Cols), make([]int32, centres.Rows)
	each := volley.Over(points.Rows).On(d)
	for round := range rounds {
		moved, err := assignKernel.Run(ctx, each, points, centres, cluster)
		if err != nil || moved == 0 && round > 0 {
			return cluster, err
		}
		clear(sums.Data)
		clear(counts)
		if err := tallyKernel.Run(ctx, each, points, cluster, sums, counts); err != nil {
			return nil, err
		}
		for c, count := range counts {
			if count == 0 {
				continue
			}
			for f, sum := range sums.Row(c) {
				centres.Set(c, f, sum/float32(count))
			}
		}
	}
	return cluster, nil
}

//volley:kernel reduce=sum
func assign(it volley.Item, points, centres Matrix[float32], cluster []int32) (moved int32) {
	nearest, least := int32(0), float32(math.MaxFloat32)
	for c := range centres.Rows {
		if d := squaredDistance(points.Row(it.X), centres.Row(c)); d < least {
			nearest, least = int32(c), d
		}
	}
	if cluster[it.X] != nearest {
		cluster[it.X], moved = nearest, 1
	}
	return moved
}

func squaredDistance(a, b []float32) (sum float32) {
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return sum
}

//volley:kernel
func tally(it volley.Item, points Matrix[float32], cluster []int32, sums Matrix[float32], counts []int32) {
	c := int(cluster[it.X])
	counts[c]++
	sum := sums.Row(c)
	for f, v := range points.Row(it.X) {
		sum[f] += v
	}
}
