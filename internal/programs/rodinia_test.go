package programs

import (
	"context"
	"math"
	"slices"

	"github.com/volley-hpc/volley"
)

func hotspotProblem(n int) problem {
	const steps = 7
	r, w := seeded(), n+6
	chip := Chip{AlongX: 0.5, AlongY: 0.375, ToAir: 0.01, Ambient: 80, Rise: 0.25}
	power, temperature := randomMatrix[float32](r, n, w, 2), randomMatrix[float32](r, n, w, 100)
	return problem{
		launch: func(ctx context.Context, d volley.Device) error {
			return Hotspot(ctx, d, chip, steps, power, temperature)
		},
		serial: func() {
			old := make([]float32, n*w)
			for range steps {
				copy(old, temperature.Data)
				for i := range n {
					for j := range w {
						at := i*w + j
						t := old[at]
						flow := power.Data[at] + chip.ToAir*(chip.Ambient-t)
						if j > 0 {
							flow += chip.AlongX * (old[at-1] - t)
						}
						if j < w-1 {
							flow += chip.AlongX * (old[at+1] - t)
						}
						if i > 0 {
							flow += chip.AlongY * (old[at-w] - t)
						}
						if i < n-1 {
							flow += chip.AlongY * (old[at+w] - t)
						}
						temperature.Data[at] += chip.Rise * flow
					}
				}
			}
		},
		answer: contentsOf(temperature.Data),
	}
}

func pathfinderProblem(n int) problem {
	w := 22*n - 21
	wall := randomMatrix[int32](seeded(), n, w, 10)
	var best []int32
	return problem{
		launch: func(ctx context.Context, d volley.Device) (err error) {
			best, err = Pathfinder(ctx, d, wall)
			return err
		},
		serial: func() {
			// The row lies between two cells that no path would choose.
			padded := make([]int32, w+2)
			padded[0], padded[w+1] = math.MaxInt32, math.MaxInt32
			best = make([]int32, w)
			for i := range n {
				for j, cost := range wall.Data[i*w:][:w] {
					best[j] = cost + min(padded[j], padded[j+1], padded[j+2])
				}
				copy(padded[1:], best)
			}
		},
		answer: func() []float64 { return flatten(best) },
	}
}

func nwProblem(n int, align func(context.Context, volley.Device, Scoring, []byte, []byte) (Matrix[int32], error)) problem {
	r := seeded()
	s := Scoring{Pairs: randomMatrix[int32](r, Letters, Letters, 12), Gap: 3}
	for i := range s.Pairs.Data {
		s.Pairs.Data[i] -= 7
	}
	a, b := randomSlice[byte](r, n, Letters), randomSlice[byte](r, n+6, Letters)
	var score []int32
	return problem{
		launch: func(ctx context.Context, d volley.Device) error {
			table, err := align(ctx, d, s, a, b)
			score = table.Data
			return err
		},
		serial: func() {
			w := len(b) + 1
			score = make([]int32, (len(a)+1)*w)
			for j := range b {
				score[j+1] = score[j] - s.Gap
			}
			for i, x := range a {
				above, row, rewards := score[i*w:][:w], score[(i+1)*w:][:w], s.Pairs.Data[int(x)*Letters:]
				row[0] = above[0] - s.Gap
				for j, y := range b {
					row[j+1] = max(above[j]+rewards[y], max(above[j+1], row[j])-s.Gap)
				}
			}
		},
		answer: func() []float64 { return flatten(score) },
	}
}

func ludProblem(n int, factor func(context.Context, volley.Device, Matrix[float32]) error) problem {
	a := randomMatrix[float32](seeded(), n, n, 1)
	for i := range n {
		a.Data[i*n+i] += float32(n) // a dominant diagonal needs no pivoting
	}
	return problem{
		launch: func(ctx context.Context, d volley.Device) error { return factor(ctx, d, a) },
		serial: func() {
			for i := range n {
				row := a.Data[i*n:][:n]
				for k := range i {
					finished := a.Data[k*n:][:n]
					factor := row[k] / finished[k]
					row[k] = factor
					for j := k + 1; j < n; j++ {
						row[j] -= factor * finished[j]
					}
				}
			}
		},
		answer: contentsOf(a.Data),
	}
}

func bfsProblem(n int, search func(context.Context, volley.Device, Graph, int) ([]int32, error)) problem {
	r, nodes := seeded(), 102*n-101
	g := Graph{Start: make([]int32, nodes+1)}
	for i := range nodes {
		degree := r.IntN(8)
		if i%1000 == 0 {
			degree = 41 // a few hubs, the source among them
		}
		g.Edges = append(g.Edges, randomSlice(r, degree, int32(nodes))...)
		g.Start[i+1] = int32(len(g.Edges))
	}
	var distance []int32
	return problem{
		launch: func(ctx context.Context, d volley.Device) (err error) {
			distance, err = search(ctx, d, g, 0)
			return err
		},
		serial: func() {
			distance = slices.Repeat([]int32{Unreached}, nodes)
			distance[0] = 0
			for queue := make([]int32, 1, nodes); len(queue) > 0; queue = queue[1:] {
				from := queue[0]
				for _, to := range g.Edges[g.Start[from]:g.Start[from+1]] {
					if distance[to] == Unreached {
						distance[to], queue = distance[from]+1, append(queue, to)
					}
				}
			}
		},
		answer: func() []float64 { return flatten(distance) },
	}
}

// The points have whole coordinates, so that their sums are the same in any order.
// They lie in blobs, so that rounding does not decide which centre is nearest.
func kmeansProblem(n int) problem {
	const rounds, k, features = 5, 7, 13
	r, count := seeded(), 102*n-99
	blobs, points := randomSlice[int32](r, k*features, 60), NewMatrix[float32](count, features)
	for i := range points.Data {
		points.Data[i] = float32(blobs[i%len(blobs)] + r.Int32N(20))
	}
	centres := randomMatrix[float32](r, k, features, 80)
	var cluster []int32
	return problem{
		launch: func(ctx context.Context, d volley.Device) (err error) {
			cluster, err = Kmeans(ctx, d, rounds, points, centres)
			return err
		},
		serial: func() {
			cluster = make([]int32, count)
			for range rounds {
				before := slices.Clone(centres.Data)
				lloydRound(points.Data, centres.Data, cluster)
				if slices.Equal(before, centres.Data) {
					break
				}
			}
		},
		answer: func() []float64 { return append(flatten(cluster), flatten(centres.Data)...) },
	}
}

func lloydRound(points, centres []float32, cluster []int32) {
	features := len(points) / len(cluster)
	sums, distances := make([]float32, len(centres)), make([]float32, len(centres)/features)
	members := make([]float32, len(distances))
	for i := range cluster {
		point, nearest := points[i*features:][:features], 0
		for c := range distances {
			var distance float32
			for f, v := range centres[c*features:][:features] {
				distance += (point[f] - v) * (point[f] - v)
			}
			if distances[c] = distance; distance < distances[nearest] {
				nearest = c
			}
		}
		cluster[i] = int32(nearest)
		members[nearest]++
		for f, v := range point {
			sums[nearest*features+f] += v
		}
	}
	for i, sum := range sums {
		if count := members[i/features]; count > 0 {
			centres[i] = sum / count
		}
	}
}
