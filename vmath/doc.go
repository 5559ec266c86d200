// Package vmath has the functions of package math for both float32 and float64,
// conversions that round and saturate as asked, and 16-bit floats for storage.
//
// It is kernel Go: call it from kernels, where it becomes vector code, or from
// ordinary code. Results are the same bits in both, on every device and CPU, apart
// from [RsqrtApprox] and the sign and payload of a NaN.
//
// A float32 result is within 1.5 units in the last place (ULP) of the true value,
// for [Pow] 2, and a float64 result within 2. Special cases are those of package
// math. In a kernel, math.Exp and the like mean the functions here.
package vmath
