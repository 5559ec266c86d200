package meaning

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/volley-hpc/volley"
)

const debug = false

//volley:kernel
func branches(it volley.Item, a, b int, x, out []int) {
	if debug && a > 0 {
		fmt.Println(a)
	}
	if v := a - b; v > 2 {
		out[0] = 1
		return
	} else if b != 0 && a/b > 1 || a >= 0 && a < len(x) && x[a] > 3 {
		a = 7
	} else if !(it.X > 3) {
		b++
	} else {
		out[1] = -1
	}
	out[2], out[3] = a, b
}

//volley:kernel
func loops(it volley.Item, n uint8, m int8, x, out []int) {
	sum := 0
	for i := 0; i < len(x); i += 2 {
		if x[i] == 3 {
			continue
		}
		if x[i] < 0 {
			break
		}
		sum += x[i]
	}
	for i := range n {
		sum += int(i)
		i += 5
	}
	for range m {
		sum ^= sum << 1
	}
	var i, v int
	for i, v = range x {
		x = x[:0]
		sum += i * v
	}
	for sum&3 != 0 {
		sum++
	}
	for {
		if it.X--; it.X < 0 {
			break
		}
		var fresh int
		fresh++
		sum += fresh
	}
	for out[4] = range 3 {
	}
	out[0], out[1], out[2] = sum, i, v
}

//volley:kernel
func labels(_ volley.Item, x, out []uint8) {
outer:
	for i, a := range x {
	inner:
		for _, b := range x[i:] {
			switch {
			case a == b:
				continue
			case a+b == 5:
				continue outer
			case a+b == 11:
				break outer
			case a > b:
				if b == 1 {
					break
				}
				break inner
			case b == 255:
				return
			}
			out[0] += b
		}
		out[1]++
	}
	out[2] = 9
}

func bump(n *int) int {
	*n++
	return *n
}

//volley:kernel
func switches(_ volley.Item, a, b int, out *[6]int) {
	calls := 0
	switch c := a + 1; c {
	case bump(&calls), bump(&calls):
		out[0] = 1
	default:
		out[0] = 2
	case b:
		out[0] = 3
	}
	switch b {
	case 0:
		out[1]++
		fallthrough
	default:
		out[2]++
		if a == 2 {
			break
		}
		fallthrough
	case 1, 2:
		out[3]++
	case 3:
		out[4]++
		fallthrough
	case 4:
	}
	switch a > b {
	}
	out[5] = calls
}

func divide(a, b int) (quotient, remainder int) {
	if b == 0 {
		return
	}
	quotient = a / b
	for range 3 {
		if quotient > 2 {
			return remainder, quotient
		}
		quotient++
	}
	remainder = a % b
	return
}

func difference(a, b int) int { return a - b }

//volley:kernel
func assignments(_ volley.Item, i, j int, x, out []int) {
	i, x[i] = j, i
	x[i], x[j&3] = x[j&3], x[i]
	a, b := divide(i, x[0])
	a, c := b, a
	var d, _ = divide(c, 2)
	n := 1
	out[n] = n + bump(&n)*bump(&n)
	out[n] += bump(&n)
	out[0], out[5], out[6] = a, d, difference(divide(j, 3))
	_ = x[a]
}

func fail(code int) int {
	if code == 1 {
		panic("100% broken: %d")
	}
	panic(code)
}

//volley:kernel
func panics(_ volley.Item, a int, u uint64, x, out []int) {
	switch {
	case a < 3:
		out[0] = 1 + fail(a)
	case a == 3:
		panic(u)
	case a == 4:
		out[u] = x[a-int(u)]
	case a == 5:
		out[u] /= x[u+30]
	}
}

func require(ok bool, problem string) {
	if !ok {
		panic(problem)
	}
}

//volley:kernel
func messages(it volley.Item, a int, u uint64, small uint8) {
	problem := "5% too large"
	if a == 0 {
		problem = "zero"
	}
	require(it.X != 0, problem)
	switch it.X {
	case 1:
		panic(errors.New("100%"))
	case 2:
		panic(fmt.Sprintf("%d%% of %v", u, bump(&a)))
	case 3:
		panic(fmt.Errorf("%d, %d", a, small))
	}
}

//volley:kernel
func jumps(_ volley.Item, a, b uint8, out *[4]int) {
	steps := 0
	if a == 1 {
		goto third
	}
	if a == 2 {
		goto done
	}
first:
	out[0]++
second:
	for i := range 3 {
		if steps++; steps > 20 {
			goto done
		}
		if i == int(b) {
			goto third
		}
	}
	out[1] += steps
third:
	if steps += 3; steps%4 == 0 {
		goto first
	} else if steps < 9 {
		goto second
	}
	out[2] = steps
done:
	out[3] = steps
again:
	twice := steps * 2
	if steps++; twice < 30 {
		goto again
	}
	out[0] += twice
}

func upTo(n int, cleanups *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
		*cleanups++
	}
}

func search(x []int, cleanups *int) int {
	each := upTo(4, cleanups)
rows:
	for i := range each {
		for j := range each {
			switch x[i+j] {
			case 0:
				continue rows
			case 1:
				break rows
			case 2:
				return i*10 + j
			case 3:
				continue
			case 4:
				goto missing
			}
			if j == 2 {
				break
			}
		}
		*cleanups += 100
	}
	return -1
missing:
	return -2
}

func careless(yield func() bool) {
	yield()
	yield()
}

//volley:kernel
func iterators(it volley.Item, x []int, out *[4]int) {
	cleanups := 0
	out[0] = search(x, &cleanups)
	out[1] = cleanups
	for i, v := range slices.Backward(x) {
		out[2] = out[2]*3 + i*v
	}
	for range careless {
		if out[3]++; it.X == 0 {
			break
		}
	}
}
