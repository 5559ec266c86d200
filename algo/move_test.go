package algo_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/volley-hpc/volley/algo"
	"github.com/volley-hpc/volley/internal/testdevices"
)

func filter[T any](src []T, keep []bool) (kept []T) {
	for i, v := range src {
		if keep[i] {
			kept = append(kept, v)
		}
	}
	return kept
}

func testSelect[T algo.Number](t *target) {
	for _, n := range []int{0, 1, 7, 8, 9, 4096, 13_000} {
		for _, share := range []float64{0, 0.0003, 0.5, 0.99, 1} {
			src, keep := anyBits[T](t, n), tabulate(n, func(int) bool { return t.random.Float64() < share })
			kept := filter(src, keep)
			dst := anyBits[T](t, len(kept)+t.random.IntN(3))
			want := slices.Concat(kept, dst[len(kept):])
			var count int
			var err error
			if t.arrays {
				count, err = algo.SelectArray(t.Context(), lend(t, dst), lend(t, src), lend(t, keep), t.on)
			} else {
				count, err = algo.Select(t.Context(), dst, src, keep, t.on)
			}
			if t.must(t.giveBack(err)); count != len(kept) {
				t.Fatalf("it kept %d of %d, want %d", count, n, len(kept))
			}
			checkSame(t, dst, want, fmt.Sprintf("%v of %d of %T", share, n, T(0)))
		}
	}
}

func TestSelect(t *testing.T) {
	everywhere(t, testSelect[int8], testSelect[uint16], testSelect[celsius], testSelect[int64])
}

func transposed[T any](src []T, rows, columns int) []T {
	return tabulate(len(src), func(i int) T { return src[i%rows*columns+i/rows] })
}

func testTranspose[T algo.Number](t *target) {
	for _, shape := range [][2]int{{0, 5}, {5, 0}, {1, 1}, {1, 100}, {100, 1}, {3, 500}, {500, 3}, {131, 15}, {131, 16}, {64, 32}, {131, 70}} {
		rows, columns := shape[0], shape[1]
		src, dst := anyBits[T](t, rows*columns), make([]T, rows*columns)
		if t.arrays {
			t.must(t.giveBack(algo.TransposeArray(t.Context(), lend(t, dst), lend(t, src), rows, columns, t.on)))
		} else {
			t.must(algo.Transpose(t.Context(), dst, src, rows, columns, t.on))
		}
		checkSame(t, dst, transposed(src, rows, columns), fmt.Sprintf("%v of %T", shape, T(0)))
	}
}

func TestTranspose(t *testing.T) {
	everywhere(t, testTranspose[int8], testTranspose[uint16], testTranspose[celsius], testTranspose[int64])
}

func TestSlicesOfAnyTypeAreSelectedAndTransposed(t *testing.T) {
	const rows, columns = 131, 70
	src, dst := tabulate(rows*columns, strconv.Itoa), make([]string, rows*columns)
	if err := algo.Transpose(t.Context(), dst, src, rows, columns); err != nil || !slices.Equal(dst, transposed(src, rows, columns)) {
		t.Errorf("Transpose gave %v..., %v", dst[:5], err)
	}
	keep := tabulate(len(src), func(i int) bool { return i%7 < 3 })
	if n, err := algo.Select(t.Context(), dst, src, keep); err != nil || !slices.Equal(dst[:n], filter(src, keep)) {
		t.Errorf("Select gave %d: %v..., %v", n, dst[:5], err)
	}
}

func matMulOn[T algo.Float](t *target, c, a, b []T, m, n, k int) {
	if t.arrays {
		t.must(t.giveBack(algo.MatMulArray(t.Context(), lend(t, c), lend(t, a), lend(t, b), m, n, k, t.on)))
	} else {
		t.must(algo.MatMul(t.Context(), c, a, b, m, n, k, t.on))
	}
}

func testMatMul[T algo.Float](t *target) {
	// The last two take several launches.
	shapes := [][3]int{{0, 3, 4}, {3, 0, 4}, {3, 4, 0}, {1, 1, 1}, {50, 1, 300}, {1, 200, 9}, {23, 7, 11}, {17, 128, 5}, {35, 131, 33}, {2, 2050, 70}, {7, 65, 4100}}
	for _, shape := range shapes {
		m, n, k := shape[0], shape[1], shape[2]
		whole := func(int) T { return T(t.random.IntN(17) - 8) }
		a, b, c, want := tabulate(m*k, whole), tabulate(k*n, whole), anyBits[T](t, m*n), make([]T, m*n)
		for i, factor := range a {
			row := want[i/k*n:][:n]
			for j, v := range b[i%k*n:][:n] {
				row[j] += factor * v
			}
		}
		if matMulOn(t, c, a, b, m, n, k); !slices.Equal(c, want) {
			t.Fatalf("%v of %T is wrong", shape, T(0))
		}
	}
}

// The launches of a long product must round as the one launch for a few of its columns does.
func TestMatMulRoundsAlikeInSeveralLaunches(t *testing.T) {
	onDevices(t, testdevices.Compiled(), func(t *target) {
		const m, few = 3, 2
		for _, shape := range [][2]int{{2050, 70}, {65, 4100}} {
			n, k := shape[0], shape[1]
			fraction := func(int) float32 { return t.random.Float32() - 0.5 }
			firstColumns := func(x []float32) []float32 {
				return tabulate(len(x)/n*few, func(i int) float32 { return x[i/few*n+i%few] })
			}
			a, b, c, want := tabulate(m*k, fraction), tabulate(k*n, fraction), make([]float32, m*n), make([]float32, m*few)
			matMulOn(t, c, a, b, m, n, k)
			matMulOn(t, want, a, firstColumns(b), m, few, k)
			checkSame(t, firstColumns(c), want, fmt.Sprint(shape))
		}
	})
}

func TestMatMul(t *testing.T) { everywhere(t, testMatMul[celsius], testMatMul[float64]) }
