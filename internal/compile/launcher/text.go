package launcher

import (
	"reflect"

	"github.com/volley-hpc/volley/driver"
)

// text writes the keyed field of launch.Compiled that holds the kernel as C.
func (w *kernelWriter) text() { w.textField("Text", w.Text) }

func (w *kernelWriter) textField(key string, text *driver.Text) {
	if text == nil {
		return
	}
	w.line("%s: &$launch.Text{", key)
	for field, value := range reflect.ValueOf(*text).Fields() {
		switch {
		case field.Name == "Source":
			w.line("Source: `%s`,", value)
		case field.Name == "Serial":
			w.textField(field.Name, text.Serial)
		case !value.IsZero():
			w.line("%s: %#v,", field.Name, value)
		}
	}
	w.line("},")
}
