package main

import "math"

// The workloads in plain Go. Each function handles one block of the index space.

func vadd(a, b, c []float32) {
	a, b = a[:len(c)], b[:len(c)]
	for i := range c {
		c[i] = a[i] + b[i]
	}
}

func dot(a, b []float32) (s float32) {
	b = b[:len(a)]
	for i := range a {
		s += a[i] * b[i]
	}
	return s
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func inside(a, b uint32) int {
	x, y := float32(a>>8)*0x1p-24, float32(b>>8)*0x1p-24
	return count(x*x+y*y < 1)
}

func philox(c0, c1, c2, c3, k0, k1 uint32) (_, _, _, _ uint32) {
	for range 10 {
		p, q := uint64(c0)*0xD2511F53, uint64(c2)*0xCD9E8D57
		c0, c1, c2, c3 = uint32(q>>32)^c1^k0, uint32(q), uint32(p>>32)^c3^k1, uint32(p)
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	return c0, c1, c2, c3
}

func montecarlo(lo, hi int) (hits int) {
	for i := lo; i < hi; i++ {
		c0, c1, c2, c3 := philox(uint32(i), 0, 0, 0, 1, 2)
		hits += inside(c0, c1) + inside(c2, c3)
	}
	return hits
}

func linreg(xs, ys, out []float64) {
	var sx, sy, sxx, sxy, syy float64
	ys = ys[:len(xs)]
	for i, x := range xs {
		y := ys[i]
		sx, sy, sxx, sxy, syy = sx+x, sy+y, sxx+x*x, sxy+x*y, syy+y*y
	}
	out[0], out[1], out[2], out[3], out[4] = sx, sy, sxx, sxy, syy
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

func normalCDF(d float32) float32 {
	k := 1 / (1 + 0.2316419*math.Float32frombits(math.Float32bits(d)&^(1<<31)))
	p := k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
	w := 0.39894228 * exp(-0.5*d*d) * p
	if d > 0 {
		return 1 - w
	}
	return w
}

func blackscholes(spot, strike, years, call, put []float32) {
	for i, s := range spot {
		k, t := strike[i], years[i]
		spread := 0.3 * float32(math.Sqrt(float64(t)))
		d := (float32(math.Log(float64(s/k))) + 0.065*t) / spread
		c1, c2, discounted := normalCDF(d), normalCDF(d-spread), k*exp(-0.02*t)
		call[i], put[i] = s*c1-discounted*c2, discounted*(1-c2)-s*(1-c1)
	}
}

func mandelbrot(lo, hi, n int, out []int32) {
	step := 3 / float32(n)
	for row := lo; row < hi; row++ {
		for col := range n {
			cx, cy := float32(col)*step-2, float32(row)*step-1.5
			var x, y float32
			var it int32
			for ; it < 256 && x*x+y*y <= 4; it++ {
				x, y = x*x-y*y+cx, 2*x*y+cy
			}
			out[row*n+col] = it
		}
	}
}

func nbody(lo, hi int, x, y, z, m, out []float32) {
	n := len(m)
	x, y, z = x[:n], y[:n], z[:n]
	for i := lo; i < hi; i++ {
		var ax, ay, az float32
		xi, yi, zi := x[i], y[i], z[i]
		for j := range m {
			dx, dy, dz := x[j]-xi, y[j]-yi, z[j]-zi
			r := 1 / sqrt(0.01+dx*dx+dy*dy+dz*dz)
			s := m[j] * r * r * r
			ax, ay, az = ax+dx*s, ay+dy*s, az+dz*s
		}
		out[i], out[n+i], out[2*n+i] = ax, ay, az
	}
}

func matmul(lo, hi, n int, a, b, c []float32) {
	for i := lo; i < hi; i++ {
		for j := range n {
			var s float32
			for k, v := range a[i*n:][:n] {
				s += v * b[k*n+j]
			}
			c[i*n+j] = s
		}
	}
}

func matmulTiled(lo, hi, n int, a, b, c []float32) {
	const side = 64
	clear(c[lo*n : hi*n])
	for left := 0; left < n; left += side {
		for top := 0; top < n; top += side {
			for y := lo; y < hi; y++ {
				sums := (*[side]float32)(c[y*n+left:])
				for k, factor := range a[y*n+top:][:side] {
					for x, v := range (*[side]float32)(b[(top+k)*n+left:]) {
						sums[x] += factor * v
					}
				}
			}
		}
	}
}

func heat(lo, hi, n int, from, to []float32) {
	for y := lo; y < hi; y++ {
		u, v := from[y*n:][:n], to[y*n:][:n]
		if y == 0 || y == n-1 {
			copy(v, u)
			continue
		}
		up, down := from[(y-1)*n:][:n], from[(y+1)*n:][:n]
		v[0], v[n-1] = u[0], u[n-1]
		for x := 1; x < n-1; x++ {
			v[x] = u[x] + 0.2*(u[x-1]+u[x+1]+up[x]+down[x]-4*u[x])
		}
	}
}

func taps(p []byte) uint32 {
	return uint32(p[0]) + 4*uint32(p[1]) + 6*uint32(p[2]) + 4*uint32(p[3]) + uint32(p[4])
}

func blur(lo, hi, n int, in, out []byte) {
	clamp := func(i int) int { return min(max(i, 0), n-1) }
	weight := [5]uint32{1, 4, 6, 4, 1}
	for y := lo; y < hi; y++ {
		row := func(d int) []byte { return in[clamp(y+d)*n:][:n:n] }
		r0, r1, r2, r3, r4, o := row(-2), row(-1), row(0), row(1), row(2), out[y*n:][:n]
		for x := 0; x < n-4; x++ {
			s := taps(r0[x:x+5]) + 4*taps(r1[x:x+5]) + 6*taps(r2[x:x+5]) + 4*taps(r3[x:x+5]) + taps(r4[x:x+5])
			o[x+2] = byte((s + 128) >> 8)
		}
		for _, x := range [4]int{0, 1, n - 2, n - 1} {
			s := uint32(128)
			for dy, wy := range weight {
				for dx, wx := range weight {
					s += wy * wx * uint32(row(dy - 2)[clamp(x+dx-2)])
				}
			}
			o[x] = byte(s >> 8)
		}
	}
}

func histogram(in []byte, out []float64) {
	var bins [256]int32
	for _, b := range in {
		bins[b]++
	}
	for b, c := range bins {
		out[b] = float64(c)
	}
}

func wordcount(lo, hi int, text []byte) (words int) {
	before := count(lo > 0 && text[lo-1] > ' ')
	for _, c := range text[lo:hi] {
		letter := count(c > ' ')
		words += letter &^ before
		before = letter
	}
	return words
}

func spmv(lo, hi int, row, col []int32, val, x, y []float32) {
	for r := lo; r < hi; r++ {
		cols := col[row[r]:row[r+1]]
		vals := val[row[r]:][:len(cols)]
		var s float32
		for k, c := range cols {
			s += vals[k] * x[c]
		}
		y[r] = s
	}
}
