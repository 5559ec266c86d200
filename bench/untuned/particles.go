package untuned

import "github.com/volley-hpc/volley"

type pair struct{ X, Y float32 }

func (a pair) plus(b pair) pair     { return pair{a.X + b.X, a.Y + b.Y} }
func (a pair) times(s float32) pair { return pair{a.X * s, a.Y * s} }

// tracers moves each drifting particle one Runge-Kutta step through a current, which is known at n by n points.
//
//volley:kernel
func tracers(it volley.Item, n int, dt float32, current, before, after []pair) {
	at := before[it.X]
	k1 := velocityAt(current, n, at)
	k2 := velocityAt(current, n, at.plus(k1.times(dt/2)))
	k3 := velocityAt(current, n, at.plus(k2.times(dt/2)))
	k4 := velocityAt(current, n, at.plus(k3.times(dt)))
	after[it.X] = at.plus(k1.plus(k2.times(2)).plus(k3.times(2)).plus(k4).times(dt / 6))
}

// velocityAt interpolates between four points. Outside the grid it takes the nearest edge.
func velocityAt(current []pair, n int, at pair) pair {
	x, y := min(max(at.X, 0), float32(n-1)), min(max(at.Y, 0), float32(n-1))
	column, row := min(int(x), n-2), min(int(y), n-2)
	fx, fy := x-float32(column), y-float32(row)
	i := row*n + column
	south := current[i].times(1 - fx).plus(current[i+1].times(fx))
	north := current[i+n].times(1 - fx).plus(current[i+n+1].times(fx))
	return south.times(1 - fy).plus(north.times(fy))
}
