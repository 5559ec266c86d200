package launcher

// text writes the keyed field of launch.Compiled that holds the kernel as C.
func (w *kernelWriter) text() {
	if w.Text != nil {
		w.line("Text: &$launch.Text{Source: %q},", w.Text.Source)
	}
}
