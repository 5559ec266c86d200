package fabric

const hugePage = 2 << 20

// A pageMemo remembers which stretches of memory are huge pages. The system copies
// between processes at full speed only from those: it must pin each page.
type pageMemo [64]struct {
	stretch uintptr
	huge    bool
	uses    uint8 // until it is looked up again
}

// huge reports whether the middle of some bytes is on a huge page.
func (m *pageMemo) huge(b []byte) bool {
	address := addressOf(b) + uintptr(len(b)/2)
	known := &m[address/hugePage%uintptr(len(m))]
	if known.stretch != address/hugePage || known.uses == 0 {
		known.stretch, known.huge, known.uses = address/hugePage, onHugePage(address), 255
	}
	known.uses--
	return known.huge
}
