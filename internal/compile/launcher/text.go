package launcher

import "reflect"

// text writes the keyed field of launch.Compiled that holds the kernel as C.
func (w *kernelWriter) text() {
	if w.Text == nil {
		return
	}
	w.line("Text: &$launch.Text{")
	for field, value := range reflect.ValueOf(*w.Text).Fields() {
		switch {
		case field.Name == "Source":
			w.line("Source: `%s`,", value)
		case !value.IsZero():
			w.line("%s: %#v,", field.Name, value)
		}
	}
	w.line("},")
}
