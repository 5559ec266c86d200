package devtest

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley/driver"
)

// Suite tests that an accelerator keeps the contract of package driver.
func Suite(t *testing.T, a driver.Accelerator) {
	r := NewRig(t, a)
	for _, test := range []struct {
		name string
		run  func(*Rig, *testing.T)
	}{
		{"Launch", (*Rig).Works},
		{"ThreeAxes", threeAxes},
		{"Barrier", barrier},
		{"Rounding", rounding},
		{"RandomTransfers", randomTransfers},
		{"LargeTransfers", largeTransfers},
		{"UploadsOutliveCollections", uploadsOutliveCollections},
		{"ManyGoroutines", manyGoroutines},
		{"FlagStopsAKernel", flagStopsAKernel},
		{"OutOfMemory", outOfMemory},
		{"BadCommands", badCommands},
		{"BuildLog", buildLog},
		{"SignalsReachGo", func(_ *Rig, t *testing.T) { SignalsReachGo(t) }},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(r, t) })
	}
}

func threeAxes(r *Rig, t *testing.T) {
	m := Must(r.Alloc(4 * 8 * 6 * 4))
	Check(r.Stream.Launch(Must(r.Program.Function("place")), [3]int{2, 3, 2}, [3]int{4, 2, 2}, []driver.Arg{{Memory: m}}))
	var want []int32
	for i := range int32(8 * 6 * 4) {
		want = append(want, i%8+100*(i/8%6)+10000*(i/48))
	}
	Equal(t, r.Ints(m), want)
}

func barrier(r *Rig, t *testing.T) {
	m, want := r.Put(Bytes(Count(0, 48))), Count(0, 48)
	r.Start("reverse", 48, driver.Arg{Memory: m})
	for group := range slices.Chunk(want, 16) {
		slices.Reverse(group)
	}
	Equal(t, r.Ints(m), want)
}

func rounding(r *Rig, t *testing.T) {
	if !r.Info.Rounding {
		t.Log("the device does not claim to round correctly")
		return
	}
	in, want := make([]float32, 256), []float32(nil)
	for i := range in {
		in[i] = 1 + float32(i)/4099
		want = append(want, float32(in[i]*in[i])-1, 3/in[i])
	}
	out := Must(r.Alloc(4 * len(want)))
	r.Start("arithmetic", len(in), driver.Arg{Memory: out}, driver.Arg{Memory: r.Put(Bytes(in))})
	Equal(t, Bytes(r.Ints(out)), Bytes(want))
}

// randomTransfers compares uploads, copies, fills and downloads with the same on a slice.
func randomTransfers(r *Rig, t *testing.T) {
	const half = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []byte {
		data := make([]byte, n)
		for i := range data {
			data[i] = byte(random.IntN(3)) // few values, so that patterns repeat within themselves
		}
		return data
	}
	model := noise(2 * half)
	m := r.Put(slices.Clone(model))
	defer m.Free()
	var got, want [][]byte
	for range 200 {
		size := random.IntN([]int{2, 300, half}[random.IntN(3)])
		low, high := random.IntN(half-size+1)&^random.IntN(16), half+random.IntN(half-size+1)
		switch random.IntN(4) {
		case 0:
			data := noise(size)
			Check(r.Stream.Upload(m, high, data))
			copy(model[high:], data)
		case 1:
			Check(r.Stream.Copy(m, low, m, high, size))
			copy(model[low:low+size], model[high:])
		case 2:
			pattern := noise([]int{1, 2, 3, 4, 8, 12, 16, 256}[random.IntN(8)])
			size -= size % len(pattern)
			Check(r.Stream.Fill(m, low, size, pattern))
			copy(model[low:], bytes.Repeat(pattern, size/len(pattern)))
		case 3:
			got, want = append(got, make([]byte, size)), append(want, slices.Clone(model[low:low+size]))
			Check(r.Stream.Download(got[len(got)-1], m, low))
		}
	}
	Equal(t, Bytes(r.Ints(m)), model)
	for i := range got {
		Equal(t, got[i], want[i])
	}
}

// largeTransfers go more than once around any staging buffers.
func largeTransfers(r *Rig, t *testing.T) {
	want := Count(3, 5<<20+77)
	m := r.Put(Bytes(want))
	defer m.Free()
	got := make([]int32, len(want))
	Check(r.Stream.Download(Bytes(got), m, 0))
	marker, done := Must(r.Stream.Mark()), make(chan error)
	go func() { done <- marker.Wait() }()
	r.Works(t)
	Check(<-done)
	Equal(t, got, want)
}

func uploadsOutliveCollections(r *Rig, t *testing.T) {
	const n = 1 << 16
	gate := Must(r.NewFlag())
	defer gate.Free()
	out, m := Must(r.Alloc(4)), Must(r.Alloc(4*n))
	if !r.runsInCaller() {
		r.Start("spin", 1, driver.Arg{Memory: out}, driver.Arg{Memory: gate})
	}
	Check(r.Stream.Upload(m, 0, Bytes(Count(1, n))))
	for range 8 {
		runtime.GC()
		runtime.KeepAlive(Count(-n, n)) // would take the place of the upload's slice
	}
	Check(gate.Set(true))
	Equal(t, r.Ints(m), Count(1, n))
}

// runsInCaller says that the device runs commands only while the host waits for them.
func (r *Rig) runsInCaller() bool { return r.Info.Platform == "Oclgrind" }

// manyGoroutines share a function, and change threads between calls.
func manyGoroutines(r *Rig, t *testing.T) {
	launches := 1024
	if r.runsInCaller() { // a simulator, which is slow
		launches = 16
	}
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			r := r.Fork()
			m := r.Put(Bytes(Count(0, 1)))
			for i := range launches {
				r.Start("add", 1, driver.Arg{Memory: m}, Int(g))
				switch {
				case i == 100*g:
					runtime.GC()
				case i%32 == 0:
					runtime.Gosched()
				}
			}
			Equal(t, r.Ints(m), Count(launches*g, 1))
			m.Free()
			Check(r.Stream.Close())
		})
	}
	group.Wait()
}

func flagStopsAKernel(r *Rig, t *testing.T) {
	flag := Must(r.NewFlag())
	defer flag.Free()
	for range 2 {
		out := r.Put(Bytes([]int32{0}))
		r.Start("spin", 1, driver.Arg{Memory: out}, driver.Arg{Memory: flag})
		marker, done := Must(r.Stream.Mark()), make(chan error, 1)
		go func() { done <- marker.Wait() }()
		select {
		case err := <-done:
			t.Fatalf("the kernel ended before the flag was raised: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
		Check(flag.Set(true))
		Check(<-done)
		Equal(t, r.Ints(out), []int32{7})
		Check(flag.Set(false))
	}
}

func outOfMemory(r *Rig, t *testing.T) {
	kept := r.Put(Bytes(Count(9, 16)))
	for _, size := range []int64{r.Info.Memory + 1, math.MaxInt} {
		_, err := r.Alloc(int(size))
		if full, ok := errors.AsType[*driver.OutOfMemoryError](err); !ok || full.Size != int(size) {
			t.Errorf("allocating %d bytes gave %v", size, err)
		}
	}
	Equal(t, r.Ints(kept), Count(9, 16))
	empty := Must(r.Alloc(0))
	Equal(t, r.Ints(empty), nil)
	empty.Free()
	empty.Free()
}

func badCommands(r *Rig, t *testing.T) {
	m, add, one := r.Put(make([]byte, 16)), Must(r.Program.Function("add")), [3]int{1, 1, 1}
	args := []driver.Arg{{Memory: m}, Int(1)}
	WantError(t, r.Stream.Upload(m, 1, make([]byte, 16)), "do not lie within")
	WantError(t, r.Stream.Download(make([]byte, 1), m, -1), "do not lie within")
	WantError(t, r.Stream.Copy(m, 0, m, 12, 8), "do not lie within")
	WantError(t, r.Stream.Fill(m, 0, 16, make([]byte, 3)), "cannot fill")
	WantError(t, r.Stream.Launch(add, [3]int{0, 1, 1}, one, args), "cannot launch")
	WantError(t, r.Stream.Launch(add, one, [3]int{r.Info.MaxGroupShape[0] + 1, 1, 1}, args), "cannot run groups")
	WantError(t, r.Stream.Launch(add, one, r.Info.MaxGroupShape, args), "at most")
	_, err := r.Program.Function("missing")
	WantError(t, err, `no kernel "missing"`)
	r.Works(t)
}

func buildLog(r *Rig, t *testing.T) {
	_, err := r.Build(driver.Source{Text: Dialects + "#line 41 \"saxpy.go\"\nKERNEL k(GLOBAL int *x) { x[0] = undeclared; }\n"})
	if _, ok := errors.AsType[*driver.BuildError](err); !ok {
		t.Fatalf("got %v, want a BuildError", err)
	}
	WantError(t, err, "undeclared")
	if r.Info.Platform != "Oclgrind" { // whose log ignores #line
		WantError(t, err, "saxpy.go", "41")
	}
	r.Works(t)
}
