package combine

import "github.com/volley-hpc/volley"

//go:generate go tool volley gen

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type ordered interface{ integer | float32 | float64 }

type number interface {
	ordered | complex64 | complex128
}

// Sums and products of signed integers have the bits of the unsigned ones, and a complex sum is two real ones.

//volley:kernel types=uint8,uint16,uint32,uint64,float32,float64
func sum[T number](it volley.Item, dst, a, b []T) { dst[it.X] = a[it.X] + b[it.X] }

//volley:kernel types=uint8,uint16,uint32,uint64,float32,float64,complex64,complex128
func product[T number](it volley.Item, dst, a, b []T) { dst[it.X] = a[it.X] * b[it.X] }

//volley:kernel types=int8,int16,int32,int64,uint8,uint16,uint32,uint64,float32,float64
func least[T ordered](it volley.Item, dst, a, b []T) { dst[it.X] = min(a[it.X], b[it.X]) }

//volley:kernel types=int8,int16,int32,int64,uint8,uint16,uint32,uint64,float32,float64
func greatest[T ordered](it volley.Item, dst, a, b []T) { dst[it.X] = max(a[it.X], b[it.X]) }

//volley:kernel
func and(it volley.Item, dst, a, b []byte) { dst[it.X] = a[it.X] & b[it.X] }

//volley:kernel
func or(it volley.Item, dst, a, b []byte) { dst[it.X] = a[it.X] | b[it.X] }

//volley:kernel
func xor(it volley.Item, dst, a, b []byte) { dst[it.X] = a[it.X] ^ b[it.X] }
