package conformance

import "github.com/volley-hpc/volley"

// An operation is one that can panic, given the wrong operand.
type operation int

const (
	load operation = iota
	loadUnsigned
	loadInHelper
	store
	quotient
	remainder
	shift
)

//volley:kernel
func risk(it volley.Item, op operation, operands []int, table, out []int32) {
	i := (it.Z*it.Size().Y+it.Y)*it.Size().X + it.X
	v := operands[i]
	switch op {
	case load:
		out[i] = table[v]
	case loadUnsigned:
		out[i] = table[uint(v)]
	case loadInHelper:
		out[i] = lookUp(table, v)
	case store:
		table[v] = 1
	case quotient:
		out[i] = int32(1000 / v)
	case remainder:
		out[i] = 1000 % int32(v)
	case shift:
		out[i] = 1000 >> v
	}
}

func lookUp(table []int32, at int) int32 {
	return table[at]
}

//volley:kernel
func refuse(it volley.Item, bad int) {
	if it.X == bad {
		panic("100% refused")
	}
}
