package fabric

// own has this core fetch some cache lines for writing, without waiting for them.
//
//go:noescape
func own(first *byte, size int)

// relax tells the core that it is in a busy poll.
func relax()
