package hint

// Write has this core fetch some cache lines for writing, without waiting for them.
func Write(address uintptr, size int)

// Read is Write for reading.
func Read(address uintptr, size int)

// Relax tells the core that it is in a busy poll.
func Relax()
