// Package tables has variables that kernels of other packages cannot read.
package tables

var (
	changed  = [2]int{1, 2}
	computed = [2]int{len(Grid{}.cells), 2}
	viaCall  = [2]tally{1, 2}
)

type tally int

func (t *tally) bump() { *t++ }

// Change modifies the tables that kernels must not copy.
func Change() {
	func(computed int) { changed[computed]++ }(0)
	changed := 0
	_ = &changed
	viaCall[0].bump()
}

// Changed reads a table that Change modifies.
func Changed(i int) int { return changed[i] }

// Computed reads a table that is no constant.
func Computed(i int) int { return computed[i] }

// ViaCall reads a table that a method modifies.
func ViaCall(i int) int { return int(viaCall[i]) }
