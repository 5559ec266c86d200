package arm64

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/goasm"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A record is the memory that a routine works on: three arguments and a result,
// of one register each.
type record [4 * vectorBytes]byte

const result = 3

func (r *record) get(t ir.Type, register, lane int) uint64 {
	var padded [8]byte
	copy(padded[:t.Size()], r[register*vectorBytes+lane*t.Size():])
	return ir.Canonical(t, binary.LittleEndian.Uint64(padded[:]))
}

func (r *record) set(t ir.Type, register, lane int, v uint64) {
	copy(r[register*vectorBytes+lane*t.Size():], goasm.Pack(t, []uint64{v}))
}

// A bench is where a routine is emitted.
type bench struct {
	machine.Emitter
	b *machine.Builder
}

func (b bench) at(register int) machine.Address {
	return machine.Address{Base: b.InputPointer(machine.Input{Param: machine.Args}), Offset: register * vectorBytes}
}

// arg loads a whole register, so that what lies beyond s is not zero.
func (b bench) arg(s shape, register int) reg {
	if isWord(s) {
		return b.Load(word, b.at(register), 0)
	}
	return b.Load(full(s.Type), b.at(register), 0)
}

func (b bench) yield(s shape, r reg) { b.Store(s, b.at(result), r, 0) }

func (b bench) number(v int) reg { return b.Const(word, uint64(v)) }

// A routine is some code, and what it must do to a record of edge values of type from.
type routine struct {
	name     string
	from, to ir.Type
	emit     func(bench)
	want     func(*record)
	// tolerance is the relative error allowed in a float result.
	tolerance float64
}

// assemble prints routines as the entries f0, f1 and so on.
func assemble(routines []routine) string {
	var text strings.Builder
	for i, r := range routines {
		b := machine.NewBuilder()
		e := NEON.NewEmitter(b)
		r.emit(bench{e, b})
		e.Return(e.Const(word, 0))
		text.WriteString(Print(b.Draft().Allocate(NEON.Registers()), goasm.Names{
			Symbol: fmt.Sprint("f", i), Pause: "pause", File: func(ir.Pos) string { return "main.go" },
		}))
	}
	return goasm.Includes + text.String()
}

func edges(t ir.Type) (values []uint64) {
	if t.IsInt() {
		top, width := uint64(1)<<(t.Bits()-1), uint64(t.Bits())
		for _, v := range []uint64{0, 1, 3, 8, width - 1, width, 0x100, top - 1, top, top + 1<<39 + 1, 0x5a3c96e1f00d1234, 1<<64 - 5, 1<<64 - 1} {
			values = append(values, ir.Canonical(t, v))
		}
		return values
	}
	for _, v := range []float64{0, 0.5, 2.5, 1.0 / 3, 1 << 31, 1 << 32, 1 << 63, 1 << 64, math.Inf(1), math.NaN()} {
		values = append(values, ir.FloatBits(t, v), ir.FloatBits(t, -v))
	}
	return append(values, 1, 0x12345) // subnormal
}

// records pairs every edge value with every other in the first lane.
func records(t ir.Type) (all []record) {
	values := edges(t)
	for i := range values {
		for j := range values {
			var r record
			for lane := range full(t).Lanes {
				for register, at := range []int{i + lane, j + 3*lane, i + j + lane, lane} {
					r.set(t, register, lane, values[at%len(values)])
				}
			}
			all = append(all, r)
		}
	}
	return all
}

// The program runs each routine on its records. Its pause function moves the stack.
const program = `package main

import "os"

func deep(n int) byte {
	var room [1 << 10]byte
	if n > 0 {
		room[n%len(room)] = deep(n - 1)
	}
	return room[n*7%len(room)]
}

func pause(*int) bool { return deep(4000) != 0 }

func main() {
	data, _ := os.ReadFile("records")
	rest := data
	for i, f := range entries {
		for range counts[i] {
			first := &rest[0]
			f(nil, &first)
			rest = rest[64:]
		}
	}
	os.Stdout.Write(data)
}
`

// execute runs routines on this CPU or in QEMU, and returns their records in order.
func execute(t *testing.T, routines []routine) []byte {
	t.Helper()
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "main.exe")
	run := exec.CommandContext(t.Context(), filepath.Join(dir, "main.exe"))
	if runtime.GOARCH != "arm64" {
		run = exec.CommandContext(t.Context(), "qemu-aarch64", "-cpu", "cortex-a53", "main.exe")
	}
	if testing.Short() || run.Err != nil {
		t.Skip("needs the go command, and arm64 or qemu-aarch64")
	}
	var declarations, entries, counts strings.Builder
	var data []byte
	for i, r := range routines {
		inputs := records(r.from)
		fmt.Fprintf(&declarations, "func f%d(task *int, args **byte) int\n", i)
		fmt.Fprintf(&entries, "f%d,", i)
		fmt.Fprintf(&counts, "%d,", len(inputs))
		for _, input := range inputs {
			data = append(data, input[:]...)
		}
	}
	for name, text := range map[string]string{
		"go.mod":  "module routines\ngo 1.26\n",
		"main.go": fmt.Sprintf("%s%svar entries = []func(*int, **byte) int{%s}\nvar counts = []int{%s}\n", program, &declarations, &entries, &counts),
		"main.s":  assemble(routines),
		"records": string(data),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	build.Dir, build.Env = dir, append(os.Environ(), "GOARCH=arm64")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.3000s", err, output)
	}
	run.Dir, run.Stderr = dir, t.Output()
	output, err := run.Output()
	if err != nil || len(output) != len(data) {
		t.Fatalf("got %d of %d bytes: %v", len(output), len(data), err)
	}
	return output
}

// check reports the first record that each routine gets wrong.
func check(t *testing.T, routines []routine) {
	t.Helper()
	output := execute(t, routines)
	for _, r := range routines {
		failed := false
		for _, input := range records(r.from) {
			got, want := record(output), input
			output = output[len(got):]
			r.want(&want)
			if !failed && !r.agree(got, want) {
				t.Errorf("%s of\n%x gave\n%x, want\n%x", r.name, input, got, want)
				failed = true
			}
		}
	}
}

func (r routine) agree(got, want record) bool {
	for lane := 0; r.to.IsFloat() && lane < full(r.to).Lanes; lane++ {
		x, y := ir.FloatValue(r.to, got.get(r.to, result, lane)), ir.FloatValue(r.to, want.get(r.to, result, lane))
		if math.IsNaN(x) && math.IsNaN(y) || math.Abs(x/y-1) < r.tolerance {
			got.set(r.to, result, lane, want.get(r.to, result, lane))
		}
	}
	return got == want
}
