package cpu

import (
	"math/bits"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
)

// A tile is the items x0 <= x < x1 of rows row0 <= row < row1, counted from the
// range's origin. Its rows may lie in several planes.
type tile struct{ x0, x1, row0, row1 int }

// A tiling cuts a range into a grid of tiles. Rows are first grouped into bands,
// which tiles do not divide. A plane's last band takes the rows that are left over, so that a gang can overlap them.
type tiling struct {
	width, height             int // of the range
	bandHeight, bandsPerPlane int
	bands, bandsPerTile       int
	tileWidth                 int
	across, down              int  // the number of tiles
	byColumn                  bool // tiles are numbered down the columns instead of along the rows
}

// lineItems is a number of items that fills whole cache lines, whatever the element.
const lineItems = 64

// newTiling cuts the launch's range into about want tiles, or as many as it has.
// Those of an ordered reduction are subtrees of its tree, unless it is itemwise.
func newTiling(l *driver.Launch, traits *abi.Traits, c cut, want int) tiling {
	width, height, depth := grid(l)
	t := tiling{width: width, height: height, bandHeight: traits.GangY}
	reduction := l.Kernel.Reduction
	ordered := reduction != nil && reduction.Lanes > 0 && !c.itemwise
	foldsRows := reduction != nil && !reduction.AlongX
	if foldsRows {
		t.bandHeight = 1
	}
	t.bandsPerPlane = max(t.height/t.bandHeight, 1)
	t.bands = t.bandsPerPlane * depth

	if t.byColumn = inStrips(l, traits); t.byColumn {
		t.cutAcross(traits.GangX, want)
		t.cutDown(ceilDiv(want, t.across))
		return t
	}

	t.cutDown(want)
	if foldsRows {
		t.bandsPerTile = abi.FloorPowerOfTwo(t.bandsPerTile)
		t.down = ceilDiv(t.bands, t.bandsPerTile)
	}
	across := 1
	if t.bands < want {
		across = ceilDiv(want, t.down)
	}
	switch {
	case ordered || inColumns(l):
		block := blockSize(l)
		t.tileWidth = t.width
		if across > 1 {
			t.tileWidth = block * abi.FloorPowerOfTwo(ceilDiv(ceilDiv(t.width, block), across))
		}
		if inColumns(l) {
			t.tileWidth = l.Part.GrainWidth >> min(bits.Len(uint((l.Part.GrainWidth-1)/t.tileWidth)), bits.Len(uint(l.Part.GrainWidth/block))-1)
		}
		t.across = ceilDiv(t.width, t.tileWidth)
	case c.unit < traits.GangX:
		t.cutAcross(c.unit, across)
	case t.width/across >= 4*lineItems && !l.Kernel.HasGroups():
		t.cutAcross(leastCommonMultiple(traits.GangX, lineItems), across)
	default:
		t.cutAcross(c.unit, across)
	}
	return t
}

// inStrips reports whether the launch runs best as tall, narrow tasks.
func inStrips(l *driver.Launch, traits *abi.Traits) bool {
	_, height, _ := grid(l)
	return traits.Columns && l.Kernel.Reduction == nil && height > traits.GangY
}

// cutAcross makes up to want columns of tiles, each a multiple of unit wide.
func (t *tiling) cutAcross(unit, want int) {
	t.tileWidth = unit * ceilDiv(ceilDiv(t.width, unit), want)
	t.across = ceilDiv(t.width, t.tileWidth)
}

func (t *tiling) cutDown(want int) {
	t.bandsPerTile = ceilDiv(t.bands, want)
	t.down = ceilDiv(t.bands, t.bandsPerTile)
}

func (t *tiling) count() int { return t.across * t.down }

// tile returns tile number i and its column.
func (t *tiling) tile(i int) (_ tile, column int) {
	column, line := i%t.across, i/t.across
	if t.byColumn {
		column, line = i/t.down, i%t.down
	}
	x0, band := column*t.tileWidth, line*t.bandsPerTile
	return tile{
		x0, x0 + min(t.tileWidth, t.width-x0),
		t.firstRow(band), t.firstRow(band + min(t.bandsPerTile, t.bands-band)),
	}, column
}

func (t *tiling) firstRow(band int) int {
	return band/t.bandsPerPlane*t.height + band%t.bandsPerPlane*t.bandHeight
}

// ceilDiv divides positive numbers, rounding up.
func ceilDiv(a, b int) int {
	if b == 1 { // common, and division is slow
		return a
	}
	return (a-1)/b + 1
}

// leastCommonMultiple needs its second argument to be a power of two.
func leastCommonMultiple(n, powerOfTwo int) int { return n * max(powerOfTwo/(n&-n), 1) }
