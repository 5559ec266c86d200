package vmath_test

import (
	"fmt"

	"github.com/volley-hpc/volley/vmath"
)

// One helper serves both float types, in a kernel or outside.
func sigmoid[T vmath.Float](x T) T { return 1 / (1 + vmath.Exp(-x)) }

func Example() {
	fmt.Println(sigmoid(float32(1)), sigmoid(1.0))
	fmt.Println(vmath.Pow(float32(-1), 2), vmath.Hypot(3e300, 4e300))
	// Output:
	// 0.7310586 0.7310585786300049
	// 1 5e+300
}

func ExampleConvert() {
	for _, x := range []float32{-3, 2.5, 300} {
		fmt.Println(vmath.Convert[uint8](x, vmath.ToNearestEven), vmath.Convert[uint8](x, vmath.ToPositiveInf))
	}
	fmt.Println(vmath.Convert[float32](0.1, vmath.ToZero))
	// Output:
	// 0 0
	// 2 3
	// 255 255
	// 0.099999994
}

func ExampleFloat16() {
	stored := vmath.ToFloat16(3.14159)
	fmt.Printf("%#x %v\n", stored, stored.Float32())
	// Output: 0x4248 3.140625
}
