package relay

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/sites"
	"github.com/volley-hpc/volley/internal/wide"
)

// A kind of frame. The first four are the signals of package wide.
type kind uint8

const (
	kindOpen   = kind(wide.Done) + 1 + iota // to a child, ahead of all else: the body is an opening
	kindChunk                               // the body is a chunk
	kindHeld                                // to the root: this site holds the whole message
	kindUsed                                // to the root: this site's program has taken it
	kindSample                              // the body is an edge between sites, as measured
	kindPing
	kindPong
)

// A key names one message in the job.
type key struct {
	team   uint64
	number uint64 // counts the team's messages
	origin int    // the root's gateway
}

// A header starts every frame.
type header struct {
	kind kind
	key
	chunk  int
	length int // of the body
}

const (
	headerSize  = 1 + 8 + 8 + 3*4
	largestBody = 256 << 10
)

var (
	order        = binary.LittleEndian
	errMalformed = errors.New("a malformed frame")
)

func (h header) append(b []byte) []byte {
	b = order.AppendUint64(order.AppendUint64(append(b, byte(h.kind)), h.team), h.number)
	for _, n := range [...]int{h.origin, h.chunk, h.length} {
		b = order.AppendUint32(b, uint32(n))
	}
	return b
}

// A decoder takes fields from the front of some bytes. Past their end, it gives zeros and is spoilt.
type decoder struct {
	rest   []byte
	spoilt bool
}

func (d *decoder) unsigned(size int) uint64 {
	var word [8]byte
	n := copy(word[:size], d.rest)
	d.rest, d.spoilt = d.rest[n:], d.spoilt || n < size
	return order.Uint64(word[:])
}

// below takes a number of some size that must be under a limit.
func (d *decoder) below(size, limit int) int {
	n := d.unsigned(size)
	if n >= uint64(limit) {
		d.spoilt = true
		return 0
	}
	return int(n)
}

func (d *decoder) seconds() float64 {
	x := math.Float64frombits(d.unsigned(8))
	d.spoilt = d.spoilt || !(x >= 0 && x < 1e6)
	return x
}

func (d *decoder) edge(nodes int) wide.Edge {
	return wide.Edge{From: d.below(1, nodes), To: d.below(1, nodes), Link: wide.Link{Latency: d.seconds(), PerByte: d.seconds()}}
}

func (d *decoder) end() error {
	if d.spoilt || len(d.rest) > 0 {
		return errMalformed
	}
	return nil
}

func parseHeader(b []byte, ranks int) (header, error) {
	d := decoder{rest: b}
	h := header{
		kind:   kind(d.below(1, int(kindPong)+1)),
		key:    key{d.unsigned(8), d.unsigned(8), d.below(4, ranks)},
		chunk:  d.below(4, wide.MaxChunks),
		length: d.below(4, largestBody+1),
	}
	return h, d.end()
}

func appendEdge(b []byte, e wide.Edge) []byte {
	b = append(b, byte(e.From), byte(e.To))
	return order.AppendUint64(order.AppendUint64(b, math.Float64bits(e.Latency)), math.Float64bits(e.PerByte))
}

// An opening tells a gateway all that it needs to play its part, even before its program makes the call.
type opening struct {
	signature fabric.Signature
	ranks     []int // of the plan's nodes
	plan      *wide.Plan
}

func (o opening) append(b []byte) []byte {
	for _, word := range o.signature {
		b = order.AppendUint64(b, word)
	}
	b = append(b, byte(len(o.ranks)), byte(o.plan.Root))
	for _, n := range append([]int{o.plan.Bytes, o.plan.Chunk}, o.ranks...) {
		b = order.AppendUint32(b, uint32(n))
	}
	for _, tree := range o.plan.Trees {
		for _, e := range tree {
			b = appendEdge(b, e)
		}
	}
	return b
}

func parseOpening(b []byte, ranks int) (o opening, err error) {
	d := decoder{rest: b}
	o.signature = fabric.Signature{d.unsigned(8), d.unsigned(8), d.unsigned(8)}
	nodes := d.below(1, sites.Most+1)
	root, bytes, chunk := d.below(1, nodes), d.below(4, partSize+1), d.below(4, largestBody+1)
	for range nodes {
		rank := d.below(4, ranks)
		d.spoilt = d.spoilt || slices.Contains(o.ranks, rank)
		o.ranks = append(o.ranks, rank)
	}
	var trees [2]wide.Tree
	for i := range trees {
		for range nodes - 1 {
			trees[i] = append(trees[i], d.edge(nodes))
		}
	}
	if err = d.end(); err == nil {
		o.plan, err = wide.Assemble(root, bytes, chunk, trees)
	}
	return o, err
}
