package vec_test

import (
	"fmt"

	"github.com/volley-hpc/volley/vec"
	"github.com/volley-hpc/volley/vmath"
)

// A kernel may make the same calls.
func Example() {
	a, b, c := vec.V3[float32]{1, 1, 0}, vec.V3[float32]{4, 1, 0}, vec.V3[float32]{1, 5, 0}
	normal := vec.Cross(vec.Sub(b, a), vec.Sub(c, a))
	fmt.Println("area:", vec.Length(normal)/2)
	fmt.Println("facing:", vec.Normalize(normal))
	// Output:
	// area: 6
	// facing: [0 0 1]
}

func ExampleSelect() {
	v, limit := vec.V4[int]{3, 9, 4, 7}, vec.Splat[vec.V4[int]](5)
	fmt.Println(vec.Select(vec.Less(v, limit), v, vec.Neg(v)))
	// Output: [3 -9 4 -7]
}

func ExampleSwizzle() {
	rgba := vec.Load[vec.V4[uint8]]([]uint8{0, 0, 0, 0, 10, 20, 30, 255}, 4)
	fmt.Println(vec.Swizzle[vec.V3[uint8]](rgba, 2, 1, 0), rgba.Hi(), rgba.Even())
	// Output: [30 20 10] [30 255] [10 30]
}

func ExampleConvertRounded() {
	v := vec.V4[float32]{-7, 2.5, 3.5, 300}
	fmt.Println(vec.ConvertRounded[vec.V4[uint8]](v, vmath.ToNearestEven))
	// Output: [0 2 4 255]
}
