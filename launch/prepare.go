package launch

import (
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/contest"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/stale"
)

// prepared is a kernel after the checks of its first launch, without its types.
type prepared struct {
	name   string
	kernel driver.Kernel
	pairs  []pair
	alongX bool
	serial bool  // nothing is known of its accesses
	err    error // of every launch
	body   body
	source source
	stale  error // why its generated code cannot be used

	// queued is the kernel as queues see it. Even if serial, it has buffers.
	queued    *driver.Kernel
	explainer func(error) error // the explain method
	// plain is the kernel as Go, where the footprint does not hold for that.
	plain    *prepared
	linkAsGo func(unsafe.Pointer)
}

func (k *Kernel[A, R]) prepare() *prepared {
	k.prepareOnce.Do(func() {
		p := newPrepared(&k.Compiled, k.Body.body, new(blocks[A]), *(*func(unsafe.Pointer))(unsafe.Pointer(&k.Locals)))
		for _, e := range k.Entries {
			p.addEntry(e.ISA, &driver.Entry{Run: eraseEntry(e.Run), Fold: eraseEntry(e.Fold), Collect: eraseEntry(e.Collect), Traits: e.Traits})
		}
		p.kernel.ID = k.id()
		k.ready.Store(p.finish(&k.Compiled, reflect.TypeFor[A]()))
	})
	return k.ready.Load()
}

// finish fits the kernel to this program's block.
func (p *prepared) finish(c *Compiled, block reflect.Type) *prepared {
	p.kernel.Link, p.linkAsGo = linker(block, c.Pointers, false), linker(block, c.Pointers, true)
	if c.GoOnly {
		p.kernel.Buffers = unknownBuffers(block)
		return p.asGo()
	}
	if change := p.check(c, block); change != "" {
		p.kernel.Buffers = unknownBuffers(block)
		p = p.asGo()
		p.reportStale(change, c.Package)
		return p
	}
	p.kernel.Numbers = plainRuns(block)
	if slices.ContainsFunc(c.Buffers, func(b Buffer) bool { return b.Use&Narrowed != 0 }) {
		p.plain = p.asGo()
	}
	return p
}

// suited returns the kernel in a form whose footprint holds on a device.
func (p *prepared) suited(device *place.Device) *prepared {
	if p.plain != nil && device.RunsGo(&p.kernel) {
		return p.plain
	}
	return p
}

// eraseEntry relies on all pointers being passed alike.
func eraseEntry[A any](entry func(*Task, *A) Status) driver.EntryFunc {
	return *(*driver.EntryFunc)(unsafe.Pointer(&entry))
}

func newPrepared(c *Compiled, b body, blocks driver.Blocks, clearLocals func(unsafe.Pointer)) *prepared {
	p := &prepared{name: c.Name, alongX: c.AlongX, body: b, source: source{c.Package, c.Dir}}
	p.kernel = driver.Kernel{Name: c.Name, Text: c.Text, Blocks: blocks, Sites: c.Sites, Footprint: c.Footprint, Accumulations: c.Accumulations}
	p.kernel.Variables, p.kernel.OneMemory = c.Variables, c.OneMemory
	p.queued, p.explainer = &p.kernel, p.explain
	if p.kernel.Reduction = b.reduction(); p.kernel.Reduction != nil {
		p.kernel.Reduction.Lanes, p.kernel.Reduction.AlongX = c.Lanes, c.AlongX
	}
	if p.kernel.Group, p.kernel.Window = c.Group, c.Window; !p.kernel.HasGroups() {
		p.kernel.Entries[Go] = b.entry(p.source, c.Lanes)
		return p
	}
	p.kernel.Entries[Go] = b.groupEntry(p.source, c.Lanes, &groups{
		shape: c.Group, window: c.Window, blocks: blocks, clearLocals: clearLocals, together: raceEnabled && c.Accumulations == 0,
	})
	return p
}

// addEntry adds vector code, from whose traits the Go function's are guessed.
func (p *prepared) addEntry(isa driver.ISA, entry *driver.Entry) {
	const scalarSlowdown = 8
	if p.kernel.Entries[isa] = entry; entry.Rivals > 0 {
		entry.Contests = contest.New(1 + entry.Rivals)
	}
	function := p.kernel.Entries[Go]
	function.Cost = max(function.Cost, scalarSlowdown*min(entry.Cost, 1<<27))
	function.Loops = function.Loops || entry.Loops
}

// check finds the kernel's arguments in this program's block, and names what has
// changed since it was compiled, if anything has.
func (p *prepared) check(c *Compiled, block reflect.Type) (change string) {
	if name, changed := stale.Changed(c.Dir, c.Declarations); changed {
		return name
	}
	if t := p.body.itemType(); t != nil && shape(t, true) != c.Result {
		return "the layout of its result"
	}
	const layout = "the layout of its arguments"
	if slices.ContainsFunc(c.Arrays, func(a Array) bool { return a.Actual != a.Compiled }) {
		return layout
	}
	for _, f := range c.Scalars {
		t, offset, ok := f.find(block)
		if !ok {
			return layout
		}
		p.kernel.Scalars = append(p.kernel.Scalars, driver.Scalar{Offset: offset, Size: t.Size(), SignExtend: signExtends(t.Kind())})
	}
	for _, b := range c.Buffers {
		t, offset, ok := b.Field.find(block)
		if !ok {
			return layout
		}
		buffer := driver.Buffer{Name: b.Name, Offset: offset, ElemSize: 1, String: t.Kind() == reflect.String, Use: b.Use}
		if !buffer.String {
			buffer.ElemSize = t.Elem().Size()
		}
		if is64Bit { // a Merger takes an int to be an int64
			buffer.Merger = b.Merger
		}
		p.kernel.Buffers = append(p.kernel.Buffers, buffer)
	}
	p.pairs = pairs(p.kernel.Buffers)
	return ""
}

// asGo returns the kernel without its vector code or any facts about its accesses.
func (p *prepared) asGo() *prepared {
	plain := *p
	plain.serial, plain.pairs, plain.plain = true, nil, nil
	plain.kernel = driver.Kernel{Name: p.name, Blocks: p.kernel.Blocks, Reduction: p.kernel.Reduction, Group: p.kernel.Group, Window: p.kernel.Window}
	plain.kernel.Entries[Go] = p.kernel.Entries[Go]
	plain.queued = new(plain.kernel)
	plain.queued.Buffers, plain.queued.Link = p.queued.Buffers, p.linkAsGo
	return &plain
}

// reportStale makes launches fail, or warns that they will be slow.
func (p *prepared) reportStale(change, packagePath string) {
	err := fmt.Errorf("its generated code is stale: %s has changed; run \"go generate %s\"", change, strings.TrimSuffix(packagePath, "_test"))
	p.stale = err
	if t := p.body.itemType(); underTest() || t != nil && !isPlain(t) {
		p.err = err
		return
	}
	fmt.Fprintf(os.Stderr, "%v (until then it runs as plain Go, on one thread)\n", p.explain(err))
}

// underTest reports whether "go test" built this program. Asking package testing
// would link it into every user's.
func underTest() bool {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(info.Path, ".test") {
		return true
	}
	return slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.") })
}
