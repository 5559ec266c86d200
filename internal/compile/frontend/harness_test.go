package frontend_test

import (
	"context"
	"fmt"
	"go/scanner"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/frontend/testdata/meaning"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

func load(overlay map[string][]byte, patterns ...string) ([]*frontend.Package, error) {
	return frontend.Load(context.Background(), frontend.Config{Patterns: patterns, Overlay: overlay})
}

// describe prints every error of a list.
func describe(err error) string {
	var text strings.Builder
	scanner.PrintError(&text, err)
	return text.String()
}

// writable lifts the restrictions on an unexported field.
func writable(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

var (
	edgeIntegers = []int64{-1, -2, 31, 32, 63, 64, 65, 127, 128, 255, 256, 1 << 15, 1 << 31, 1 << 32, math.MinInt64, math.MaxInt64}
	edgeFloats   = []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 0.5, -0.5, 2.5}
	textPieces   = []string{"a", "b", "go", "é", "世", "😀", "\xff", "\xe4\xb8", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"}
)

// fill sets v at random. Integers are mostly small enough to be indexes, and
// floats have few bits, so that it does not matter whether Go fuses them.
func fill(random *rand.Rand, v reflect.Value) {
	integer := int64(random.IntN(7))
	switch random.IntN(10) {
	case 0:
		integer = edgeIntegers[random.IntN(len(edgeIntegers))]
	case 1:
		integer = int64(random.Uint64())
	}
	float := func() float64 {
		if random.IntN(4) == 0 {
			return edgeFloats[random.IntN(len(edgeFloats))]
		}
		return float64(random.IntN(129)-64) / 4
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(integer)
	case v.CanUint():
		v.SetUint(uint64(integer))
	case v.CanFloat():
		v.SetFloat(float())
	case v.CanComplex():
		v.SetComplex(complex(float(), float()))
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case kind == reflect.String:
		for range random.IntN(5) {
			v.SetString(v.String() + textPieces[random.IntN(len(textPieces))])
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(random, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(random, writable(v.Field(i)))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			fill(random, v.Index(i))
		}
	case kind == reflect.Slice && random.IntN(20) > 0:
		length := 32
		if random.IntN(5) == 0 {
			length = random.IntN(9)
		}
		v.Set(reflect.MakeSlice(v.Type(), length+2, length+2))
		for i := range v.Len() {
			fill(random, v.Index(i))
		}
		v.SetLen(length)
	}
}

// show prints values so that NaNs are alike and the two zeros differ.
func show(values []reflect.Value) string {
	var text strings.Builder
	for _, v := range values {
		if v.Kind() == reflect.Slice {
			v = v.Slice(0, v.Cap())
		}
		fmt.Fprintf(&text, "\n\t%v", reflect.Indirect(v))
	}
	return text.String()
}

// argumentBlock builds the struct that a launcher would pass.
func argumentBlock(k *frontend.Kernel, params []reflect.Value) reflect.Value {
	var fields []reflect.StructField
	var values []reflect.Value
	for i, arg := range k.Args {
		var v reflect.Value
		switch {
		case arg.Text != "":
			v = reflect.ValueOf(arg.Text)
		case arg.Bytes:
			v = reflect.ValueOf([]byte(nil))
		case arg.Variable != nil:
			v = reflect.ValueOf(meaning.Variables[arg.Variable.Name()]).Elem()
		default:
			v = params[arg.Param]
		}
		if arg.Deref {
			v = v.Elem()
		}
		if arg.Slice {
			v = v.Slice(0, v.Len())
		}
		if arg.IsNil {
			v = reflect.ValueOf(v.IsNil())
		}
		fields, values = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: v.Type()}), append(values, v)
	}
	block := reflect.New(reflect.StructOf(fields)).Elem()
	for i, v := range values {
		if arg := k.Args[i]; arg.Bytes {
			of := block.Field(arg.Param)
			v = reflect.ValueOf(unsafe.Slice((*byte)(of.Addr().UnsafePointer()), of.Type().Size()))
		}
		block.Field(i).Set(v)
	}
	return block
}

// bind gives a machine the kernel's arguments, and checks that offsets and paths agree.
func bind(t *testing.T, k *frontend.Kernel, params []reflect.Value) *ir.Machine {
	t.Helper()
	block := argumentBlock(k, params)
	find := func(name string, offset int, path []int) reflect.Value {
		v := block
		for _, step := range path {
			switch {
			case v.CanComplex():
				size := int(v.Type().Size()) / 2
				v = reflect.NewAt(reflect.TypeFor[byte](), unsafe.Add(v.Addr().UnsafePointer(), step*size)).Elem()
			case v.Kind() == reflect.Array:
				v = v.Index(step)
			default:
				v = v.Field(step)
			}
		}
		if want := int(v.UnsafeAddr() - block.UnsafeAddr()); offset != want {
			t.Fatalf("%s is at offset %d, but its path leads to %d", name, offset, want)
		}
		return v
	}
	var machine ir.Machine
	for _, s := range k.IR.Scalars {
		var bits uint64
		for i, b := range unsafe.Slice((*byte)(find(s.Name, s.Offset, s.Path).Addr().UnsafePointer()), s.Type.Size()) {
			bits |= uint64(b) << (8 * i)
		}
		machine.Scalars = append(machine.Scalars, ir.Canonical(s.Type, bits))
	}
	for _, b := range k.IR.Buffers {
		if b.Space != ir.Global {
			const junk = 0x5a
			machine.Buffers = append(machine.Buffers, ir.Memory{Bytes: slices.Repeat([]byte{junk}, b.Count*b.ElemSize)})
			continue
		}
		v := find(b.Name, b.Offset, b.Path)
		capacity := v.Len()
		if v.Kind() == reflect.Slice {
			capacity = v.Cap()
		}
		bytes := unsafe.Slice((*byte)(v.UnsafePointer()), capacity*b.ElemSize)
		machine.Buffers = append(machine.Buffers, ir.Memory{Bytes: bytes, Len: int64(v.Len()), Cap: int64(capacity)})
	}
	return &machine
}
