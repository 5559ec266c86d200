package driver

// A Text is a kernel as C, for the compilers of accelerators.
type Text struct {
	Source string
}
