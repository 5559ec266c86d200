// Package runner is the program that a batch of random kernels is linked into. It
// makes launches on request, so that one that crashes does not end the checker.
package runner

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"math"
	"os"
	"reflect"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/conformance/fenced"
	"github.com/volley-hpc/volley/internal/cpu"
)

// A Request asks for one launch.
type Request struct {
	Kernel, Device string
	Size, Origin   [3]int
	Args           [][]byte // each scalar, or the elements of each slice
	AtEnd          bool     // slices end at an unreadable page, rather than start after one
	Magnify        bool     // the CPU treats the launch as too large for its caches
	Body           int      // picks among rival bodies
}

// A Response is the result of a launch.
type Response struct {
	Args   [][]byte
	Totals []uint64 // the bits of each number of each total
	Fault  *Fault
	Error  string // if the launch failed without a fault
}

// A Fault is a [volley.Fault] that can be sent.
type Fault struct {
	Item [3]int
	Line int
	Text string
}

// Main answers the requests on standard input, in gob. It takes each kernel's Run method.
func Main(kernels map[string]any) {
	requests, responses := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		response := Response{Args: request.Args}
		var fault *volley.Fault
		if err := request.launch(reflect.ValueOf(kernels[request.Kernel]), &response); errors.As(err, &fault) {
			response.Fault = &Fault{[3]int{fault.Item.X, fault.Item.Y, fault.Item.Z}, fault.Line, fault.Error()}
		} else if err != nil {
			response.Error = err.Error()
		}
		if err := responses.Encode(response); err != nil {
			log.Fatal(err)
		}
	}
}

func (r *Request) launch(run reflect.Value, response *Response) error {
	device, err := volley.Open(r.Device)
	if err != nil {
		return err
	}
	cpu.ForcedBody = r.Body
	cpu.Magnification = map[bool]float64{false: 1, true: 1 << 24}[r.Magnify]
	over := volley.Over(r.Size[:]...).From(r.Origin[:]...).On(device)
	in := []reflect.Value{reflect.ValueOf(context.Background()), reflect.ValueOf(over)}
	for i, arg := range r.Args {
		region, err := fenced.New(len(arg))
		if err != nil {
			return err
		}
		defer region.Free()
		memory := fenced.Slice[byte](region, len(arg), r.AtEnd)
		copy(memory, arg)
		defer copy(response.Args[i], memory)
		in = append(in, view(run.Type().In(len(in)), memory))
	}

	var totals []reflect.Value
	if len(in) < run.Type().NumIn() {
		rows := r.Size[1] * r.Size[2]
		totals = append(totals, reflect.MakeSlice(run.Type().In(len(in)), rows, rows))
	}
	out := run.Call(slices.Concat(in, totals))
	for _, total := range slices.Concat(totals, out[:len(out)-1]) {
		response.Totals = appendBits(response.Totals, total)
	}
	err, _ = out[len(out)-1].Interface().(error)
	return err
}

// view reads memory as a scalar or a slice of type t.
func view(t reflect.Type, memory []byte) reflect.Value {
	start := unsafe.Pointer(unsafe.SliceData(memory))
	if t.Kind() == reflect.Slice {
		return reflect.SliceAt(t.Elem(), start, len(memory)/int(t.Elem().Size()))
	}
	return reflect.NewAt(t, start).Elem()
}

func appendBits(bits []uint64, v reflect.Value) []uint64 {
	switch {
	case v.CanInt():
		return append(bits, uint64(v.Int()))
	case v.CanUint():
		return append(bits, v.Uint())
	case v.Kind() == reflect.Float32:
		return append(bits, uint64(math.Float32bits(float32(v.Float()))))
	case v.Kind() == reflect.Float64:
		return append(bits, math.Float64bits(v.Float()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			bits = appendBits(bits, v.Field(i))
		}
	default:
		for i := range v.Len() {
			bits = appendBits(bits, v.Index(i))
		}
	}
	return bits
}
